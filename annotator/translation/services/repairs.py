"""Repairing a system's pronouns: a job proposes changes, and a lead saves them as a new system."""

from collections.abc import Collection

from django.core.files.uploadedfile import UploadedFile

from annotator.accounts.models import User
from annotator.jobs.models import Job
from annotator.jobs.services.queue import start_job
from annotator.translation.models import System
from annotator.translation.selectors.repairs import (
    REPAIR_TASK_NAME,
    load_proposed_changes,
)
from annotator.translation.selectors.systems import load_lines, load_output
from annotator.translation.services.systems import add_system
from corpus.errors import InputError
from corpus.formats import moses
from corpus.translation.outputs import FileLines
from corpus.translation.postedit.rewriting import apply_changes

METHOD_NAMES = {
    "default": "the default method",
    "guillou": "Guillou's rules",
    "luong": "Luong et al.'s rules",
}


def start_repair(
    *,
    system: System,
    user: User,
    method: str,
    use_annotation: bool,
    decoder: "UploadedFile[bytes] | None" = None,
) -> Job:
    return start_job(
        REPAIR_TASK_NAME,
        project=system.document.text.project,
        user=user,
        title=f"Repair the pronouns of {system.name}",
        arguments={"system_id": system.pk, "method": method, "use_annotation": use_annotation},
        uploads=[(decoder.name or "decoder", decoder.read())] if decoder else [],
    )


def save_repaired_system(*, system: System, job: Job, name: str, left_out: Collection[int] = ()) -> System:
    """Create a system with the job's changes, except those whose index is in `left_out`."""
    proposed = load_proposed_changes(job)
    changes = [change for index, change in enumerate(proposed) if index not in left_out]
    if not changes:
        raise InputError("every change is left out, so the new system would be the same as the old")
    output = load_output(system)
    result = apply_changes(load_lines(system), output.translation, changes)
    return add_system(
        document=system.document,
        language=system.language,
        name=name,
        text=FileLines(name, result.lines),
        links=FileLines(name, [moses.format_links(line) for line in result.translation.links]),
        counting="tokens",
        source=output.source,
        description=(
            f"{system.name}, repaired by {METHOD_NAMES[job.arguments['method']]}. "
            f"Changes kept: {len(changes):,} of {len(proposed):,}."
        ),
    )
