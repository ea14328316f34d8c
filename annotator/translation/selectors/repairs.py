"""A system's repair jobs, and the changes that they propose."""

import msgspec
from django.db.models import QuerySet

from annotator.jobs.models import Job
from annotator.jobs.selectors import find_jobs
from annotator.translation.models import System
from corpus.translation.postedit.draft import PronounChange

REPAIR_TASK_NAME = "translation.find_repairs"
PROPOSAL_FILE_NAME = "proposal.json"


def find_repair_jobs(system: System) -> QuerySet[Job]:
    return find_jobs(system.document.text.project, REPAIR_TASK_NAME, system_id=system.pk)


def load_proposed_changes(job: Job) -> list[PronounChange]:
    """Return the changes that `job` proposed, or an empty list if its result files have expired."""
    stored = job.files.filter(name=PROPOSAL_FILE_NAME, is_result=True).first()
    return msgspec.json.decode(stored.content, type=list[PronounChange]) if stored else []
