"""Fills a data directory with a large project. Runs inside `parcor shell`."""

import json

from django.conf import settings
from django.db import transaction

from annotator.analysis.selectors import scope as analysis
from annotator.assist.services.training import retrain_stale_models
from annotator.projects.models import Project
from annotator.review.selectors import scope as agreement
from annotator.texts.models import Document, Text
from annotator.translation.selectors.scores import get_project_scores
from tests.support.scale.mt_data import add_suites
from tests.support.scale.text_generator import TextGenerator
from tests.support.scale.url_parameters import create_full_demo, get_text_parameters

TOKENS = 4000
LONG_TOKENS = 32_000


def build_project(
    text_count: int, member_count: int, annotators_per_document: int, has_long_text: bool
) -> None:
    with transaction.atomic():
        demo = create_full_demo()
    talk = Text.objects.get(pk=demo["text_id"])
    generator = TextGenerator(
        talk, token_count=TOKENS, member_count=member_count, annotators_per_document=annotators_per_document
    )
    first, *_ = [generator.add_text() for _ in range(text_count)]
    ids = {"demo": demo, "usual": get_text_parameters(first)}
    if has_long_text:
        ids["long"] = get_text_parameters(
            TextGenerator(talk, token_count=LONG_TOKENS, member_count=2).add_text()
        )
    ids["suites"] = add_suites(talk.project)
    (settings.HOME / "ids.json").write_text(json.dumps(ids))


def warm_caches() -> None:
    """Fill the caches, as the worker would have done by now."""
    for project in Project.objects.all():
        agreement.AgreementScope(Project.objects.filter(pk=project.pk)).entries  # noqa: B018
        analysis.AnalysisScope(project).warm_cache()
        get_project_scores(project)
    retrain_stale_models()


def warm_document(document: Document) -> None:
    """Fill the caches of `document` after an edit."""
    project = document.text.project
    agreement.AgreementScope(Project.objects.filter(pk=project.pk), document_id=document.pk).entries  # noqa: B018
    analysis.AnalysisScope(project, text=document.text.name).warm_cache()


def count_tokens() -> int:
    return sum(Document.objects.filter(text__project__hidden=False).values_list("token_count", flat=True))
