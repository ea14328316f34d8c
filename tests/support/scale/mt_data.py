"""MT systems and suites for a generated project."""

from random import Random

from annotator.alignments.services.aligning import load_alignment
from annotator.annotations.models import Annotation
from annotator.demo.translations import SYSTEMS as DEMO_SYSTEMS
from annotator.jobs.services.queue import run_job
from annotator.projects.models import Project, Role
from annotator.texts.models import Document
from annotator.texts.selectors import load_tokens
from annotator.translation.models import Case, ItemStatus, Judgement, JudgingTask, Suite, System
from annotator.translation.selectors.systems import load_output
from annotator.translation.services.evaluation import get_or_create_outcomes
from annotator.translation.services.repairs import start_repair
from annotator.translation.services.suites import draw_suite, freeze_suite
from annotator.translation.services.systems import add_system
from corpus.formats.moses import format_links, format_words
from corpus.translation.categories import QUOTAS
from corpus.translation.outputs import FileLines
from corpus.translation.parallel import Translation, build_reference

SYSTEMS = ("one", "other")
CHANGED_FRACTION = 0.3
JUDGE_COUNT = 2


def add_systems(source: Document, target: Document, random: Random) -> None:
    """Each is the reference with some words changed."""
    alignment = load_alignment(source, target)
    assert alignment is not None
    reference = build_reference(load_tokens(source), load_tokens(target), alignment)
    for name in SYSTEMS:
        sentences = [
            [
                random.choice(("er", "sie", "es")) if random.random() < CHANGED_FRACTION else word
                for word in line
            ]
            for line in reference.sentences
        ]
        _add_system(source, target.language, name, Translation(sentences, reference.links))


def _add_system(source: Document, language: str, name: str, translation: Translation) -> System:
    return add_system(
        document=source,
        language=language,
        name=name,
        text=FileLines(name, list(map(format_words, translation.sentences))),
        links=FileLines(name, list(map(format_links, translation.links))),
        counting="words",
    )


def build_french_translation(source: Document) -> Translation:
    """Return the demo's worse system, repeated to the length of `source`."""
    original = System.objects.get(name=DEMO_SYSTEMS["b"][0])
    translation, repeat_count = (
        load_output(original).translation,
        source.sentence_count // original.document.sentence_count,
    )
    return Translation(translation.sentences * repeat_count, translation.links * repeat_count)


def add_repair(source: Document) -> dict[str, int]:
    """Add a French system and a proposed repair of it, and return their ids."""
    system = _add_system(source, "fr", "French", build_french_translation(source))
    lead = source.text.project.memberships.filter(role=Role.LEAD).earliest("pk").user
    job = start_repair(system=system, user=lead, method="guillou", use_annotation=True)
    run_job.call(job.pk)
    assert job.files.exists()
    return {"system_id": system.pk, "repair_job_id": job.pk}


def add_suites(project: Project, quotas: dict[str, int] = QUOTAS) -> dict[str, object]:
    """Add one suite under review and one that is frozen and half judged, and return their URL parameters."""
    preferred = Annotation.objects.filter(document__text__project=project).preferred()
    translated = preferred.filter(document__systems__language="de").distinct()
    annotations = list(translated.select_related("document__text", "scheme"))
    draft, frozen = (
        draw_suite(
            project=project,
            name=f"Suite {project.suites.count()}",
            language="de",
            annotations=annotations,
            quotas=quotas,
            seed=1,
        )
        for _ in range(2)
    )
    freeze_suite(frozen)
    Suite.objects.filter(pk=frozen.pk).update(open_tasks=JudgingTask.values)
    get_or_create_outcomes(frozen)
    # Not by key, which depends on the ids that the database happens to give.
    cases = list(Case.objects.filter(item__text__suite=frozen).order_by("item", "task", "display"))
    Judgement.objects.bulk_create(
        Judgement(
            case=case, judge=member.user, answer="correct" if case.task == JudgingTask.JUDGING else "other"
        )
        for member in project.memberships.order_by("pk")[:JUDGE_COUNT]
        for case in cases[::2]
    )
    return {
        "suite_id": frozen.pk,
        "draft_suite_id": draft.pk,
        "item_id": draft.get_active_items().filter(standing=ItemStatus.DRAWN).earliest("pk").pk,
        "key": next(case.key for case in cases[1::2] if case.task == JudgingTask.JUDGING),
    }
