"""Drawing, reviewing and freezing a suite."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import msgspec
from django.db import transaction
from django.db.models import QuerySet
from msgspec.structs import replace

from annotator.alignments.services.aligning import align_fully
from annotator.annotations.models import Annotation
from annotator.annotations.services.store import load_document
from annotator.projects.models import Project
from annotator.projects.services import lock_project
from annotator.site.bulk import delete_rows, insert_plain_rows
from annotator.site.snapshot import read_snapshot
from annotator.texts.models import Document
from annotator.texts.selectors import load_tokens
from annotator.translation.models import Case, Item, ItemStatus, Judgement, Outcome, Suite, SuiteText
from annotator.translation.selectors.annotations import describe_text_counts
from annotator.translation.selectors.basis import get_inactive_annotations
from annotator.translation.selectors.suites import (
    compute_item_revision,
    compute_sample_revision,
    decode_item,
    decode_text,
)
from corpus import limits
from corpus.errors import InputError, StaleVersionError
from corpus.names import validate_name
from corpus.progress import Progress, ignore_progress, scale_progress
from corpus.translation import sampling
from corpus.translation import suite as corpus
from corpus.translation.categories import CATEGORIES
from corpus.translation.parallel import TokenPosition, build_reference


class SuiteDeletedError(InputError):
    def __init__(self) -> None:
        super().__init__("the suite has been deleted")


class StaleSampleError(StaleVersionError, InputError):
    """An item, or the sample, was changed after the lead opened the page."""


class SampledText(NamedTuple):
    document: Document
    # Of the tokens that `content` was taken from; empty if they are not the document's.
    tokens_digest: str
    content: corpus.SuiteFileText
    annotation_id: int | None = None
    annotation_status: str = ""


def encode_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def validate_suite_name(project: Project, name: str) -> str:
    """Return the normalized `name`, or raise `InputError` if it is invalid or already used."""
    name = validate_name(name, "a suite")
    if project.suites.filter(name=name).exists():
        raise InputError(f"the project already has a suite called {name}; choose another name")
    return name


def draw_suite(
    *,
    project: Project,
    name: str,
    language: str,
    annotations: Sequence[Annotation],
    quotas: Mapping[str, int],
    seed: int,
    exclusions: Iterable[str] = (),
    progress: Progress = ignore_progress,
) -> Suite:
    """Create a suite for review from English `annotations` whose texts also exist in `language`.

    An annotation that does not count is left out. `exclusions` has a reason for each text that the caller
    has left out.
    """
    texts, left_out, exclusions = [], Counter[str](), list(exclusions)
    for index, annotation in enumerate(annotations):
        start, middle, end = ((index + fraction) / len(annotations) for fraction in (0, 0.8, 1))
        source = annotation.document
        target = source.text.documents.get(language=language)
        alignment = align_fully(source, target, scale_progress(progress, start, middle))
        with read_snapshot():
            status = Annotation.objects.filter(pk=annotation.pk).get_statuses().get(annotation.pk)
            if status is None or not status.is_active:
                exclusions.append(status.describe() if status else "deleted")
                continue
            for side in (source, target):
                if not Document.objects.filter(pk=side.pk, tokens_digest=side.tokens_digest).exists():
                    raise InputError(f"{side} was corrected while the suite was being drawn; try again")
            document, target_tokens = load_document(annotation), load_tokens(target)
        reference = build_reference(document.tokens, target_tokens, alignment)
        text, reasons = sampling.find_candidates(document, reference, scale_progress(progress, middle, end))
        left_out += reasons
        if text.items:
            texts.append(SampledText(source, source.tokens_digest, text, annotation.pk, status.describe()))
    if not texts:
        cause = "no “it”, “they” or “you” in these texts fits a category yet"
        cause += "".join(f"; {reason}: {count:,}" for reason, count in left_out.most_common())
        raise InputError(f"{cause}. {describe_text_counts('Left out', exclusions)}".rstrip(". "))
    suite = Suite(project=project, name=name, language=language, quotas=dict(quotas), seed=seed)
    suite.left_out, suite.excluded_texts = dict(left_out), dict(Counter(exclusions))
    store_suite(suite, texts)
    return suite


def store_suite(suite: Suite, texts: Sequence[SampledText]) -> None:
    """Save a new `suite`. If it is frozen, all items of `texts` are drawn; otherwise they are sampled."""
    rows = [
        SuiteText(
            suite=suite,
            document=text.document,
            tokens_digest=text.tokens_digest,
            content=encode_json(replace(text.content, items=[])),
            annotation_id=text.annotation_id,
            annotation_status=text.annotation_status,
        )
        for text in texts
    ]
    items = [
        (row, text.content, item)
        for row, text in zip(rows, texts, strict=True)
        for item in text.content.items
    ]
    pool = [sampling.build_candidate(text, item, suite.language) for _, text, item in items]
    drawn = set(range(len(pool)) if suite.is_frozen else sampling.draw_sample(pool, suite.quotas, suite.seed))
    values = [
        (
            row,
            ItemStatus.DRAWN.value if index in drawn else ItemStatus.SPARE.value,
            item.category,
            pool[index].expected,
            encode_json(item),
        )
        for index, (row, _, item) in enumerate(items)
    ]
    with transaction.atomic():
        lock_project(suite.project_id)
        if Document.objects.filter(pk__in=[text.document.pk for text in texts]).count() != len(texts):
            raise InputError("one of the texts was deleted while the suite was being drawn; try again")
        suite.name = validate_suite_name(suite.project, suite.name)
        suite.save()
        SuiteText.objects.bulk_create(rows, batch_size=50)
        columns = ["text_id", "standing", "category", "expected", "content"]
        insert_plain_rows(Item._meta.db_table, columns, ((row.pk, *rest) for row, *rest in values))


@transaction.atomic
def resample_suite(suite: Suite, *, quotas: Mapping[str, int], seed: int) -> None:
    """Resample `suite` with new `quotas` and `seed`, keeping corrections and rejections."""
    _lock_for_review(suite)
    suite.quotas, suite.seed = dict(quotas), seed
    suite.save(update_fields=["quotas", "seed"])
    Item.objects.filter(text__suite=suite, standing=ItemStatus.DRAWN).update(standing=ItemStatus.SPARE)
    _fill_quotas(suite)


@transaction.atomic
def set_rejected(suite: Suite, item: Item, *, rejected: bool) -> None:
    """Reject `item` and refill its quota, or restore it as a spare."""
    _lock_for_review(suite, item)
    if rejected == (item.standing == ItemStatus.REJECTED):
        return
    item.standing = ItemStatus.REJECTED if rejected else ItemStatus.SPARE
    item.save(update_fields=["standing"])
    _fill_quotas(suite)


@transaction.atomic
def correct_item(
    suite: Suite, item: Item, *, category: str, heads: Sequence[TokenPosition], revision: str = ""
) -> None:
    """Set the item's category and heads. An item that moves to a full category becomes a spare.

    `revision` is the `compute_item_revision` of the item that the lead was shown.
    """
    _lock_for_review(suite, item)
    if revision and revision != compute_item_revision(item):
        raise StaleSampleError(
            "nothing was saved: this pronoun was changed after you opened the page, and is shown as it is now"
        )
    old_content = decode_item(item)
    if (
        category not in CATEGORIES
        or decode_text(item.text).get_word(old_content.pronoun).lower() not in CATEGORIES[category].forms
    ):
        raise InputError("this pronoun cannot be in that category")
    if not set(heads) <= set(old_content.antecedent) | set(old_content.heads):
        raise InputError("a head must be a word of the antecedent")
    if CATEGORIES[category].is_anaphoric and not heads:
        raise InputError("an anaphoric pronoun needs at least one head")
    if category != old_content.category and item.standing == ItemStatus.DRAWN:
        drawn_count = suite.get_active_items().filter(standing=ItemStatus.DRAWN, category=category).count()
        item.standing = ItemStatus.DRAWN if drawn_count < suite.quotas.get(category, 0) else ItemStatus.SPARE
    item.category = category
    item.content = encode_json(replace(old_content, category=category, heads=sorted(set(heads))))
    item.save()
    _fill_quotas(suite)


@transaction.atomic
def freeze_suite(suite: Suite, *, revision: str = "") -> None:
    """Make the sample final, deleting the spare and rejected items.

    `revision` is the `compute_sample_revision` of the sample that the lead reviewed.
    """
    _lock_for_review(suite)
    if revision and revision != compute_sample_revision(suite):
        raise StaleSampleError("the suite was not frozen: its sample was changed after you opened the page")
    text_by_item = dict(suite.get_active_items().filter(standing=ItemStatus.DRAWN).values_list("pk", "text"))
    if not 0 < len(text_by_item) <= limits.SUITE_PRONOUNS:
        raise InputError(f"a suite needs from 1 to {limits.SUITE_PRONOUNS:,} pronouns")
    inactive = get_inactive_annotations(suite)
    if text := suite.texts.filter(pk__in=inactive.keys() & text_by_item.values()).first():
        raise InputError(
            f"the suite was not frozen: the annotation of {text} that it was drawn from no longer counts "
            f"({inactive[text.pk]}); restore that annotation, or add a new suite"
        )
    texts = list(suite.texts.values_list("pk", flat=True))
    delete_rows(Item.objects.filter(text__in=texts).exclude(pk__in=text_by_item))
    delete_rows(suite.texts.exclude(pk__in=set(text_by_item.values())))
    suite.frozen_size = len(text_by_item)
    suite.save(update_fields=["frozen_size"])


@transaction.atomic
def set_task_open(suite: Suite, task: str, *, is_open: bool) -> None:
    """Open or close the queue of `task` for members who are not leads."""
    lock_suite(suite)
    suite.open_tasks = [name for name in suite.open_tasks if name != task]
    if is_open:
        suite.open_tasks.append(task)
    suite.save(update_fields=["open_tasks"])


@transaction.atomic
def delete_suite(suite: Suite) -> None:
    """Delete `suite` table by table, since one under review can hold every pronoun of a project."""
    lock_suite(suite)
    # By lists of ids: until its statistics catch up, PostgreSQL can take minutes over nested queries.
    items = Item.objects.filter(text__in=list(suite.texts.values_list("pk", flat=True)))
    evaluated = list(items.values_list("pk", flat=True)) if suite.is_frozen else []
    cases = Case.objects.filter(item__in=evaluated)
    delete_rows(Judgement.objects.filter(case__in=cases))
    delete_rows(Outcome.objects.filter(item__in=evaluated))
    delete_rows(cases)
    delete_rows(items)
    delete_rows(suite.texts.all())
    suite.delete()


def lock_suite(suite: Suite) -> None:
    """Read `suite` again and lock it until the transaction ends. Call it before writing its rows."""
    try:
        suite.refresh_from_db(from_queryset=Suite.objects.select_for_update(no_key=True))
    except Suite.DoesNotExist:
        raise SuiteDeletedError from None


def _lock_for_review(suite: Suite, item: Item | None = None) -> None:
    lock_suite(suite)
    if suite.is_frozen:
        raise InputError("the suite is frozen, so its pronouns cannot change")
    if item:
        try:
            item.refresh_from_db()
        except Item.DoesNotExist:
            raise InputError("the pronoun's text has been deleted") from None


def _fill_quotas(suite: Suite) -> None:
    items = suite.get_active_items()
    drawn = list(_load_candidates(items.filter(standing=ItemStatus.DRAWN)).values())
    shortfall = Counter(suite.quotas) - Counter(candidate.category for candidate in drawn)
    spare = _load_candidates(items.filter(standing=ItemStatus.SPARE, category__in=shortfall))
    spare_ids = list(spare)
    chosen = sampling.draw_sample(list(spare.values()), suite.quotas, suite.seed, drawn=drawn)
    Item.objects.filter(pk__in=[spare_ids[index] for index in chosen]).update(standing=ItemStatus.DRAWN)


class _ItemPosition(msgspec.Struct):
    pronoun: TokenPosition


def _load_candidates(items: QuerySet[Item]) -> dict[int, sampling.SampleCandidate]:
    """Return candidates by item id, decoding only the position, since `items` can be a whole project's."""
    decode = msgspec.json.Decoder(_ItemPosition).decode
    rows = items.order_by().values_list("pk", "text__document__text__name", "content", "category", "expected")
    return {
        item_id: sampling.SampleCandidate(text_name, decode(content).pronoun, category, expected)
        for item_id, text_name, content, category, expected in rows
    }
