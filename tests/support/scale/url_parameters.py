"""The values that point URLs at the demo, or at a generated text."""

from typing import Any

from annotator.accounts.models import User
from annotator.accounts.services import create_api_token
from annotator.alignments.services.store import get_or_create_pair
from annotator.annotations.models import Annotation, Kind
from annotator.demo.services import add_demo
from annotator.projects.models import Project
from annotator.texts.models import Text
from tests.support.scale.mt_data import add_repair
from tests.support.scale.text_generator import LANGUAGES
from tests.support.url_fixtures import create_url_objects


def create_full_demo() -> dict[str, Any]:
    """Add the demo with one object of every kind. Return the URL parameters and each role's username."""
    lead, colleague = add_demo()
    Project.objects.update(assisted=True, assigned_only=True)
    annotation = Annotation.objects.filter(kind=Kind.PERSON, document__language="en").earliest("pk")
    admin = User.objects.create_superuser("admin")
    return create_url_objects(annotation) | {"lead": lead, "colleague": colleague, "admin": admin.username}


def get_text_parameters(text: Text) -> dict[str, Any]:
    """Return the URL parameters for a generated text that has gold."""
    source, target = (text.documents.get(language=language) for language in LANGUAGES)
    assignment = source.assignments.get(is_primary=True)
    create_api_token(assignment.user, "scripts")
    translation = target.annotations.filter(kind=Kind.PERSON).earliest("pk")
    return {
        "translation_id": translation.pk,
        "translator_name": str(translation),
        "text_id": text.pk,
        "document_id": source.pk,
        "source_id": source.pk,
        "target_id": target.pk,
        "group_id": get_or_create_pair(source, target).groups.earliest("pk").pk,
        "annotation_id": source.annotations.get(annotator=assignment.user).pk,
        "gold_id": source.annotations.get(kind=Kind.GOLD).pk,
        "assignment_id": assignment.pk,
        "token_id": assignment.user.api_tokens.latest("pk").pk,
        "owner_name": assignment.user.username,
        "sentence_count": source.sentence_count,
    } | add_repair(source)
