"""Gold annotations. Nothing here changes an annotator's own work."""

from collections.abc import Sequence

from django.db import transaction

from annotator.annotations.choices import Baseline, Status
from annotator.annotations.models import Annotation, Kind
from annotator.annotations.services.edits import lock_annotation
from annotator.annotations.services.lifecycle import set_finished
from annotator.annotations.services.rewriting import lock_annotations
from annotator.annotations.services.store import (
    copy_annotation,
    load_decisions,
    load_document,
    write_annotation,
)
from annotator.review.models import Adjudication
from annotator.texts.models import Document, Text
from corpus import document as corpus
from corpus.adjudication.choices import apply_choice
from corpus.adjudication.items import AdjudicationItems
from corpus.adjudication.merge import compute_agreed_digests, merge_annotations
from corpus.adjudication.queue import Dispute, build_dispute_queue, compute_decision_id
from corpus.adjudication.undecided import clear_undecided
from corpus.errors import InputError
from corpus.markable import Key, Markable


@transaction.atomic
def start_gold(document: Document, sources: Sequence[Annotation]) -> Annotation:
    """Return gold, merged from `sources` or copied from a single one. Existing gold only gets new sources.

    `sources` only identify the annotations, which are read again under their row locks.
    """
    annotations = {annotation.pk: annotation for annotation in lock_annotations(document.annotations.all())}
    if not sources or any(source.pk not in annotations for source in sources):
        raise InputError(f"choose at least one annotation of {document}")
    sources = sorted((annotations[pk] for pk in {source.pk for source in sources}), key=str)
    gold = next((annotation for annotation in annotations.values() if annotation.kind == Kind.GOLD), None)
    if len({annotation.scheme_id for annotation in (*sources, gold) if annotation}) > 1:
        raise InputError("these annotations use different schemes, so they cannot be merged")
    if gold is None:
        return _create_gold(sources)
    adjudication, _ = Adjudication.objects.get_or_create(gold=gold)
    if set(adjudication.sources.all()) != set(sources):
        adjudication.sources.set(sources)
        if list_open_disputes(adjudication):
            reopen_undecided(gold)
    return gold


def _create_gold(sources: Sequence[Annotation]) -> Annotation:
    first = sources[0]
    gold = Annotation(document=first.document, kind=Kind.GOLD, has_work=True)
    contents = {str(source): load_document(source, with_source=True) for source in sources}
    if len(sources) == 1:
        copy_annotation(first, gold)
    else:
        write_annotation(gold, merge_annotations(AdjudicationItems(contents)))
    items = AdjudicationItems(contents, load_document(gold))
    adjudication = Adjudication.objects.create(gold=gold, merged=compute_agreed_digests(items))
    adjudication.sources.set(sources)
    if len(sources) > 1 and _find_open_disputes(adjudication, items):
        gold.baseline = Baseline.MERGED
    else:
        is_whole = all(source.get_status().is_whole for source in sources)
        gold.baseline = Baseline.WHOLE if is_whole else Baseline.PARTIAL
    gold.save(update_fields=["baseline"])
    return gold


def load_sources(adjudication: Adjudication) -> dict[str, corpus.Document]:
    sources = adjudication.sources.select_related("annotator", "scheme", "document__text")
    return {str(source): load_document(source) for source in sorted(sources, key=str)}


def load_items(adjudication: Adjudication) -> AdjudicationItems:
    return AdjudicationItems(load_sources(adjudication), load_document(adjudication.gold))


def list_disputes(adjudication: Adjudication) -> list[Dispute]:
    return build_dispute_queue(
        load_items(adjudication), adjudication.merged, load_decisions(adjudication.gold)
    )


def list_open_disputes(adjudication: Adjudication) -> list[Dispute]:
    return _find_open_disputes(adjudication, load_items(adjudication))


def _find_open_disputes(adjudication: Adjudication, items: AdjudicationItems) -> list[Dispute]:
    decisions = load_decisions(adjudication.gold)
    decided_ids = {decision.id for decision in decisions}
    return [
        dispute
        for dispute in build_dispute_queue(items, adjudication.merged, decisions)
        if dispute.id not in decided_ids
    ]


def clear_open_decisions(gold: Annotation, document: corpus.Document) -> tuple[corpus.Document, int]:
    """`document`, the content of `gold`, with its disputed values unlabelled; and the open decision count.

    Gold that counts as a reference is returned as it is: an annotator's later edits do not change it.
    """
    adjudication = Adjudication.objects.filter(
        gold=gold, gold__baseline=Baseline.MERGED, gold__finished_at=None
    ).first()
    if adjudication is None:
        return document, 0
    items = AdjudicationItems(load_sources(adjudication), document)
    open_ids = {dispute.id for dispute in _find_open_disputes(adjudication, items)}
    open_items = [item for item in items.items if compute_decision_id(items, item) in open_ids]
    return clear_undecided(items, document, open_items), len(open_ids)


@transaction.atomic
def finish_annotation(annotation: Annotation, *, finished: bool) -> None:
    """Finish or reopen any annotation. Gold cannot be finished while decisions are open."""
    if finished and annotation.kind == Kind.GOLD:
        lock_annotations(Annotation.objects.filter(document=annotation.document_id))
        adjudication = Adjudication.objects.filter(gold=annotation, gold__finished_at=None).first()
        if adjudication and (open_count := len(list_open_disputes(adjudication))):
            decisions = "open decision" if open_count == 1 else f"{open_count:,} open decisions"
            raise InputError(f"first make the {decisions} in the gold of {annotation.document}")
    set_finished(annotation, finished=finished)


def reopen_undecided(gold: Annotation) -> None:
    """Keep `gold` from being a reference until a lead finishes it.

    Call inside the transaction in which `lock_annotation` or `lock_annotations` took its row lock.
    """
    gold.baseline, gold.finished_at = Baseline.MERGED, None
    gold.save(update_fields=["baseline", "finished_at"])


def is_finished_undecided(annotation: Annotation) -> bool:
    """Whether this is finished gold with open decisions that no later edit of a source explains."""
    if annotation.kind != Kind.GOLD or annotation.finished_at is None:
        return False
    adjudication = Adjudication.objects.filter(gold=annotation).first()
    if adjudication is None or adjudication.sources.filter(edited_at__gt=annotation.finished_at).exists():
        return False
    return adjudication.sources.count() > 1 and bool(list_open_disputes(adjudication))


def verify_finished_gold() -> None:
    """Reopen the gold that an earlier release let a lead finish with open decisions."""
    for adjudication in Adjudication.objects.filter(is_verified=False).select_related("gold"):
        with transaction.atomic():
            lock_annotation(adjudication.gold)
            if is_finished_undecided(adjudication.gold):
                reopen_undecided(adjudication.gold)
            Adjudication.objects.filter(pk=adjudication.pk).update(is_verified=True)


def propose_choice(
    adjudication: Adjudication, dispute_id: str, annotator: str, *, near: int = 0
) -> dict[Key, Markable | None]:
    """Return the new states that apply an annotator's choice. The editor saves them as an edit.

    The search for the dispute starts at the token position `near`, which only affects its speed.
    """
    items = load_items(adjudication)
    nearest_first = sorted(items.items, key=lambda candidate: abs(candidate.span[0][0] - near))
    item = next(
        (candidate for candidate in nearest_first if compute_decision_id(items, candidate) == dispute_id),
        None,
    )
    if item is None or items.gold is None or annotator not in items.annotations:
        raise InputError("an annotator has just changed this; look at the choices again")
    return apply_choice(items, items.gold, item, annotator)


@transaction.atomic
def set_training(text: Text, *, training: bool) -> None:
    """Starting practice finishes merged gold, and is refused if any has open decisions."""
    if training:
        annotations = Annotation.objects.filter(document__text=text)
        for unfinished_gold in annotations.with_status_in([Status.UNFINISHED_GOLD]):
            finish_annotation(unfinished_gold, finished=True)
        if not annotations.gold().exists():
            raise InputError("a text for practice needs a gold annotation first")
    text.training = training
    text.save(update_fields=["training"])
