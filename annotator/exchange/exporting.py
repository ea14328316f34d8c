"""The state of a running export: it loads annotations one at a time and collects notes for the user."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from annotator.annotations.models import Annotation, Kind
from annotator.annotations.querysets import (
    IS_WHOLE,
    AnnotationStatus,
)
from annotator.annotations.services.store import load_document
from annotator.exchange.alignments import load_document_alignments
from annotator.exchange.selectors import TEXT_ONLY_FORMATS, ExportSelection, get_annotations_to_export
from annotator.projects.models import Project
from annotator.review.services.gold import clear_open_decisions
from annotator.site.snapshot import read_snapshot
from annotator.texts.selectors import load_tokens
from corpus.document import Document
from corpus.errors import InputError
from corpus.formats.pronoun_table import AlignedTranslation
from corpus.formats.provenance import Provenance
from corpus.names import UniqueNames, sanitize_file_name
from corpus.progress import Progress, ignore_progress, scale_progress
from corpus.standing import get_suggested_names

_UNFINISHED_GOLD_HINT = (
    "decide them first, or choose Include unfinished gold (--include-unfinished; in the API, "
    '"include_unfinished") to export the disputed values as unlabelled'
)


class LoadedAnnotation(NamedTuple):
    annotation: Annotation
    document: Document
    # By language.
    translations: dict[str, AlignedTranslation]
    provenance: Provenance


def _get_status_basis(annotation: Annotation) -> tuple[object, ...]:
    """Return the fields whose change invalidates the status that was read at the start."""
    return annotation.version, annotation.baseline, annotation.finished_at, annotation.set_aside_at


class ExportRun:
    def __init__(
        self, project: Project, selection: ExportSelection, progress: Progress = ignore_progress
    ) -> None:
        self.selection = selection
        self._queryset = get_annotations_to_export(project, selection)
        self.annotations = list(self._queryset)
        self._statuses = self._queryset.order_by().get_statuses()
        self.progress = progress
        # Reports progress within the annotation that is being written.
        self.annotation_progress = progress
        self._notes: dict[str, None] = {}
        self._counts: Counter[str] = Counter()
        self._status_counts: Counter[str] = Counter()

    @property
    def exported_count(self) -> int:
        """How many annotations the export holds. It is final once all have been loaded."""
        return len(self.annotations) - self._counts["omitted"]

    def add_note(self, text: str) -> None:
        self._notes[text] = None

    def count_open_decisions(self) -> Iterator[tuple[Annotation, int]]:
        """Yield each gold annotation that has open decisions, with their number."""
        for gold in self._queryset.filter(kind=Kind.GOLD).exclude(IS_WHOLE):
            if open_count := clear_open_decisions(gold, load_document(gold))[1]:
                yield gold, open_count

    def check_gold(self) -> None:
        """Raise InputError if the selection is gold with open decisions that was not asked for."""
        if self.selection.get_scope() == "gold" and self.selection.format not in TEXT_ONLY_FORMATS:
            for gold, open_count in () if self.selection.include_unfinished else self.count_open_decisions():
                self._should_export_unfinished_gold(gold, open_count)

    def _should_export_unfinished_gold(self, gold: Annotation, open_count: int) -> bool:
        """Return whether it is exported. An export of gold alone is refused rather than left incomplete."""
        cause = f"the gold of {gold.document} still has {open_count:,} open decision(s)"
        if self.selection.include_unfinished:
            self.add_note(f"{cause}; its disputed values are unlabelled")
        elif self.selection.get_scope() == "gold":
            raise InputError(f"{cause}; {_UNFINISHED_GOLD_HINT}")
        else:
            self.add_note(f"{cause}, and is left out; {_UNFINISHED_GOLD_HINT}")
        return self.selection.include_unfinished

    def group_by_directory(
        self, build_name: Callable[[str], str] = sanitize_file_name
    ) -> dict[str, list[Annotation]]:
        """Return the annotations by path prefix. The prefix is empty unless `selection.whose` is "all"."""
        if self.selection.whose != "all":
            return {"": self.annotations}
        annotations_by_owner: dict[str, list[Annotation]] = {}
        for annotation in self.annotations:
            owner = f"annotator-{annotation.annotator.username}" if annotation.annotator else "gold"
            annotations_by_owner.setdefault(owner, []).append(annotation)
        names = UniqueNames()
        return {
            f"{names.allocate(build_name(owner))}/": annotations
            for owner, annotations in annotations_by_owner.items()
        }

    def load_annotations(
        self,
        annotations: Sequence[Annotation],
        *,
        with_source: bool = False,
        with_translations: bool = False,
        before_load: Callable[[Annotation], None] = lambda annotation: None,
    ) -> Iterator[LoadedAnnotation]:
        """Yield the current state of each annotation. `before_load` is called before each is read."""
        for listed_annotation in annotations:
            loaded_count, total_count = self._counts["loaded"], len(self.annotations)
            self._counts["loaded"] += 1
            self.annotation_progress = scale_progress(
                self.progress, loaded_count / total_count, (loaded_count + 1) / total_count
            )
            self.annotation_progress(0, f"Exporting {listed_annotation.document}")
            before_load(listed_annotation)
            # A text correction changes words, spans and alignments together, so one snapshot reads them.
            with read_snapshot():
                annotation = next(iter(self._queryset.order_by().filter(pk=listed_annotation.pk)), None)
                if annotation is None:
                    self.add_note(
                        f"{listed_annotation.document} was deleted during the export, and is left out"
                    )
                    self._counts["omitted"] += 1
                    continue
                is_unchanged = _get_status_basis(annotation) == _get_status_basis(listed_annotation)
                status = (
                    is_unchanged and self._statuses.get(listed_annotation.pk)
                ) or annotation.get_status()
                document, open_count = load_document(annotation, with_source=with_source), 0
                if annotation.kind == Kind.GOLD and not status.is_whole:
                    document, open_count = clear_open_decisions(annotation, document)
                if open_count and not self._should_export_unfinished_gold(annotation, open_count):
                    self._counts["omitted"] += 1
                    continue
                alignments = load_document_alignments(annotation.document) if with_translations else {}
                translations = {
                    translation.language: AlignedTranslation(load_tokens(translation), alignment)
                    for translation, alignment in alignments.items()
                }
            self._update_counts(annotation, document, status)
            provenance = Provenance(
                kind=annotation.kind,
                annotator=annotation.annotator.username if annotation.annotator else None,
                status=status.status.value,
                is_whole=status.is_whole,
                is_independent=status.is_independent,
                open_decisions=open_count,
                incomplete_pronouns=annotation.pronoun_count - annotation.complete_count,
            )
            yield LoadedAnnotation(annotation, document, translations, provenance)

    def _update_counts(self, annotation: Annotation, document: Document, status: AnnotationStatus) -> None:
        rules = document.scheme.rules
        with_origins = [markable for markable in document.markables if markable.origins]
        self._counts["suggested"] += sum(
            bool(get_suggested_names(markable, rules)) for markable in with_origins
        )
        self._counts["certain"] += sum(markable.certain for markable in with_origins)
        if annotation.kind != Kind.START and not (
            status.is_active and status.is_whole and status.is_independent
        ):
            self._status_counts[status.describe()] += 1

    def build_notes(self, *, suggestions_note: str, certain_note: str) -> list[str]:
        """Return the notes for the user.

        `suggestions_note` and `certain_note` say how the format writes such values; empty omits the note.
        """
        notes = list(self._notes)
        notes += [
            f"{count:,} annotation(s) have the status: {description}"
            for description, count in sorted(self._status_counts.items())
        ]
        if suggestions_note and (count := self._counts["suggested"]):
            notes.append(
                f"{count:,} mention(s) have suggested values that nobody has confirmed; {suggestions_note}"
            )
        if certain_note and (count := self._counts["certain"]):
            notes.append(f"{count:,} pronoun(s) were labelled by the pipeline alone; {certain_note}")
        return notes
