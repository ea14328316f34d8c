"""Starting jobs for previews and changes that are too large for a request, and reading their results."""

import msgspec
from django.db.models import QuerySet

from annotator.accounts.models import User
from annotator.jobs.models import Job
from annotator.jobs.selectors import find_jobs
from annotator.jobs.services.queue import start_job
from annotator.projects.models import Project
from annotator.schemes.proposals import (
    AttributeChange,
    AttributeProposal,
    DocumentMove,
    LevelChange,
    LevelProposal,
    MoveProposal,
    Proposal,
    RoleChange,
    RoleProposal,
    StaleSchemeError,
)
from corpus.scheme_changes.effects import Effects

# Over all annotations; at most about half a second's work.
MAX_REQUEST_TOKENS = 50_000
PREVIEW_TASK = "schemes.preview_change"
APPLY_TASK = "schemes.apply_change"
_EFFECTS_FILE_NAME = "effects.json"


def start_if_large(proposal: Proposal, user: User, form: object = None) -> Job | None:
    """Return the started job, or None if a request can do the work. Raises InputError for a bad proposal."""
    if proposal.count_tokens() <= MAX_REQUEST_TOKENS:
        return None
    if proposal.change_request.apply:
        proposal.check_digest()
    proposal.build_survey()
    return start_proposal_job(proposal, user, form)


def start_proposal_job(proposal: Proposal, user: User, form: object) -> Job:
    """Start the job. `form` is stored for the page that shows the preview; the API passes None."""
    source, should_apply = proposal.stored, proposal.change_request.apply
    arguments = {
        "scheme_id": source.pk,
        # Attributes are identified by their index on this level.
        "level": source.scheme.level,
        "digest": proposal.digest,
        "kind": type(proposal.change_request).__name__,
        "wanted": msgspec.to_builtins(proposal.change_request),
        "form": form,
    }
    title = f"{source}: {proposal.title}" + " (preview)" * (not should_apply)
    task_name = APPLY_TASK if should_apply else PREVIEW_TASK
    return start_job(task_name, project=source.project, user=user, title=title, arguments=arguments)


def load_proposal(job: Job) -> Proposal:
    """Return the job's proposal.

    Raises `StaleSchemeError` if a scheme has changed since the job was started.
    """
    arguments = job.arguments
    schemes = job.project.schemes.in_bulk([arguments["scheme_id"], arguments["wanted"].get("target", 0)])
    source, target = schemes.get(arguments["scheme_id"]), schemes.get(arguments["wanted"].get("target", 0))
    digest = "".join(scheme.digest for scheme in (source, target) if scheme)
    if source is None or (digest, source.scheme.level) != (arguments["digest"], arguments["level"]):
        raise StaleSchemeError
    if target:
        return MoveProposal(source, target, msgspec.convert(arguments["wanted"], DocumentMove))
    if arguments.get("kind") == RoleChange.__name__:
        return RoleProposal(source, msgspec.convert(arguments["wanted"], RoleChange))
    if arguments.get("kind") == LevelChange.__name__:
        return LevelProposal(source, msgspec.convert(arguments["wanted"], LevelChange))
    return AttributeProposal(source, msgspec.convert(arguments["wanted"], AttributeChange))


def save_effects(job: Job, effects: Effects) -> None:
    content = msgspec.json.encode(effects)
    job.files.update_or_create(name=_EFFECTS_FILE_NAME, is_result=True, defaults={"content": content})


def get_preview_jobs(project: Project) -> QuerySet[Job]:
    return find_jobs(project, PREVIEW_TASK)


def load_effects(job: Job) -> Effects | None:
    """Return the job's result, or None before it is done and after the result has expired."""
    result_file = job.files.filter(name=_EFFECTS_FILE_NAME).first()
    return msgspec.json.decode(result_file.content, type=Effects) if result_file else None
