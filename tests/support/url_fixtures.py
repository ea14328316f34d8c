"""A project with one of everything that a URL can name, for the walks over all URLs."""

from typing import Any

from django.contrib.auth.tokens import default_token_generator
from django.utils.http import urlsafe_base64_encode
from msgspec.structs import replace

from annotator.accounts.models import User
from annotator.accounts.services import create_api_token
from annotator.alignments.services.store import get_or_create_pair
from annotator.annotations.models import Annotation
from annotator.annotations.services.store import add_document, load_document
from annotator.bin.services import move_to_trash
from annotator.intake.services.drafts import create_draft
from annotator.jobs.models import JobState
from annotator.jobs.registry import get_task_name
from annotator.jobs.services.queue import run_job
from annotator.people.services.members import create_invitation
from annotator.projects.models import Role
from annotator.review.services.gold import start_gold
from annotator.schemes import jobs as scheme_jobs
from annotator.schemes.proposals import DocumentMove, MoveProposal
from annotator.schemes.services import add_scheme
from annotator.translation.models import Case, Item, System
from annotator.translation.services.evaluation import get_or_create_outcomes
from annotator.translation.tasks import run_repair_search
from corpus.formats.raw.model import RawReadOptions, RawSource


def create_url_objects(annotation: Annotation) -> dict[str, Any]:
    """Add to a copy of the demo what it lacks, and give a value for each URL parameter.

    `annotation` is an annotator's work on the English talk.
    """
    document, owner = annotation.document, User.objects.get(pk=annotation.annotator_id or 0)
    project = document.text.project
    lead = project.memberships.filter(role=Role.LEAD).earliest("pk").user
    german = document.text.documents.get(language="de")
    system = System.objects.filter(document=document).earliest("pk")
    suite = project.suites.exclude(frozen_size=None).earliest("pk")
    get_or_create_outcomes(suite)
    draft_suite = project.suites.filter(frozen_size=None).earliest("pk")
    job = project.jobs.create(
        title="Repair",
        state=JobState.DONE,
        task_name=get_task_name(run_repair_search),
        arguments={"system_id": system.pk, "method": "default"},
    )
    job.files.create(name="result.txt", content=b"result", is_result=True)
    spare = add_scheme(project=project, language="en", name="spare", scheme=annotation.scheme.scheme)
    preview = scheme_jobs.start_proposal_job(
        MoveProposal(annotation.scheme, spare, DocumentMove("", spare.pk, [document.pk])), lead, ["/", []]
    )
    run_job.call(preview.pk)
    secret = create_invitation(project=project, role=Role.ANNOTATOR, note="", created_by=lead).split("/")[2]
    create_api_token(owner, "scripts")
    sources = [RawSource("note.txt", b"It rains.", "en")]
    binned = add_document(project, replace(load_document(annotation), name="binned", markables=[])).text
    return {
        "project_id": project.pk,
        "text_id": document.text_id,
        "document_id": document.pk,
        "sentence_count": document.sentence_count,
        "source_id": document.pk,
        "target_id": german.pk,
        "group_id": get_or_create_pair(document, german).groups.earliest("pk").pk,
        "annotation_id": annotation.pk,
        "gold_id": start_gold(document, list(document.annotations.exclude(annotator=None))).pk,
        "scheme_id": annotation.scheme_id,
        "spare_scheme_id": spare.pk,
        "digests": annotation.scheme.digest + spare.digest,
        "at": 1,
        "job_id": job.pk,
        "repair_job_id": job.pk,
        "preview_job_id": preview.pk,
        "user_id": owner.pk,
        "owner_name": owner.username,
        "membership_id": project.memberships.get(user=owner).pk,
        "assignment_id": document.assignments.get_or_create(user=owner)[0].pk,
        "invitation_id": project.invitations.latest("pk").pk,
        "secret": secret,
        "uidb64": urlsafe_base64_encode(str(owner.pk).encode()),
        "token": default_token_generator.make_token(owner),
        "token_id": owner.api_tokens.latest("pk").pk,
        "entry_id": move_to_trash(binned, lead).pk,
        "draft_id": create_draft(
            project=project, owner=lead, name="", scheme="", options=RawReadOptions(), sources=sources
        ).pk,
        "relabelling_id": project.relabellings.create(
            author=lead, attribute="type", value="event", count=0
        ).pk,
        "system_id": system.pk,
        "suite_id": suite.pk,
        "draft_suite_id": draft_suite.pk,
        "item_id": Item.objects.filter(text__suite=draft_suite).earliest("pk").pk,
        "task": "judging",
        "key": Case.objects.filter(item__text__suite=suite, task="judging").earliest("pk").key,
    }


def get_url_values(name: str, ids: dict[str, Any]) -> dict[str, Any]:
    """Some URLs take only gold, one kind of job, or a suite that is not frozen."""
    if name in ("disputes", "proposal"):
        return ids | {"annotation_id": ids["gold_id"]}
    if name == "scheme-preview":
        return ids | {"job_id": ids["preview_job_id"]}
    if name == "mt-repair-review":
        return ids | {"job_id": ids["repair_job_id"]}
    if name in ("mt-item", "mt-draw", "mt-freeze"):
        return ids | {"suite_id": ids["draft_suite_id"]}
    return ids
