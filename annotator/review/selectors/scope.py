"""The annotations that agreement is computed on, for the dashboard, the API and the command."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from django.db.models import QuerySet

from annotator.projects.models import Project
from annotator.review.selectors.exclusions import AnnotationExclusion, describe_exclusions
from annotator.review.selectors.tallies import ComparedDocument, TallyLookup, load_compared_documents
from annotator.site.document_cache import CacheMiss
from annotator.site.reports import format_count
from annotator.texts.models import Document
from corpus.adjudication.items import GOLD
from corpus.agreement.report import Report, build_report
from corpus.agreement.tally import Tally, pool_tallies
from corpus.progress import Progress, ignore_progress


class DocumentTally(NamedTuple):
    document: ComparedDocument
    tally: Tally

    @property
    def unfinished_annotators(self) -> list[str]:
        return [name for name in self.tally.annotators if not self.document.annotations[name].is_whole]


@dataclass
class AgreementScope:
    projects: QuerySet[Project]
    # Empty for everyone.
    annotators: list[str] = field(default_factory=list)
    language: str = ""
    text: str = ""
    document_id: int | None = None
    finished_only: bool = False
    # Whether each document's label names its project.
    names_projects: bool = False
    progress: Progress = ignore_progress

    @cached_property
    def _documents(self) -> list[ComparedDocument]:
        filters = {"language": self.language, "text__name": self.text, "pk": self.document_id}
        documents = Document.objects.filter(text__project__in=self.projects)
        compared = load_compared_documents(
            documents.filter(**{key: value for key, value in filters.items() if value})
        )
        for document in compared if self.names_projects else ():
            document.label = f"{document.project_name}: {document.label}"
        return compared

    @cached_property
    def _tally_lookup(self) -> TallyLookup:
        names = {*self.names, GOLD}
        return TallyLookup(
            [document for document in self._documents if len(names.intersection(document.annotations)) > 1]
        )

    @property
    def cache_miss(self) -> CacheMiss | None:
        """The tallies that the first metric of this scope would have to compute."""
        return self._tally_lookup.cache_miss

    @cached_property
    def _tallies(self) -> dict[int, Tally]:
        return self._tally_lookup.load_tallies(self.progress)

    @cached_property
    def _attribute_labels(self) -> dict[str, str]:
        return {
            name: label for tally in self._tallies.values() for name, label in tally.attribute_labels.items()
        }

    def get_attribute_label(self, attribute: str) -> str:
        """Return the label that the scheme gives `attribute`, or else its capitalized name."""
        return self._attribute_labels.get(attribute) or attribute.replace("_", " ").capitalize()

    @cached_property
    def names(self) -> list[str]:
        all_names = {
            name
            for document in self._documents
            if len(document.annotations) > 1
            for name in document.annotations
        } - {GOLD}
        return list(dict.fromkeys(self.annotators)) or sorted(all_names)

    def get_entries(self, names: list[str]) -> list[DocumentTally]:
        """Return the documents that at least two of `names` have annotated, with their tallies."""
        entries = []
        for document in self._documents:
            work = document.annotations
            present_names = [
                name for name in names if name in work and (work[name].is_whole or not self.finished_only)
            ]
            if len(present_names) > 1:
                entries.append(
                    DocumentTally(document, self._tallies[document.id].select_annotators(present_names))
                )
        return entries

    @cached_property
    def entries(self) -> list[DocumentTally]:
        return self.get_entries(self.names)

    @cached_property
    def pooled_tallies(self) -> list[Tally]:
        return pool_tallies(entry.tally for entry in self.entries)

    @cached_property
    def exclusions(self) -> list[AnnotationExclusion]:
        """The annotations of the chosen annotators, and the gold, that are compared with nothing."""
        exclusions = []
        for document in self._documents:
            unfinished_names = (
                name
                for name, work in document.annotations.items()
                if self.finished_only and not work.is_whole
            )
            for name, reason in (
                dict.fromkeys(unfinished_names, "not finished") | document.exclusions
            ).items():
                if name == GOLD or not self.annotators or name in self.annotators:
                    exclusions.append(AnnotationExclusion(document.label, name, reason))
        return exclusions

    def describe(self) -> str:
        """Return the statement of what every table, chart and download of this scope is based on."""
        document_count = len(self.entries)
        sentences = [f"Based on {format_count(document_count, 'document')} with at least two annotators."]
        if partial_count := sum(bool(entry.unfinished_annotators) for entry in self.entries):
            sentences.append(f"In {partial_count:,}, unfinished work counts only where it was visited.")
        return " ".join([*sentences, describe_exclusions(self.exclusions)])

    def build_report(self, *, with_pairs: bool = True) -> Report:
        return build_report(self.pooled_tallies, self.names, with_pairs=with_pairs)

    def compare_with_gold(self) -> dict[str, list[DocumentTally]]:
        """Return, by annotator, the documents in which they can be compared with gold."""
        entries = {name: self.get_entries([GOLD, name]) for name in self.names if name != GOLD}
        return {name: gold_entries for name, gold_entries in entries.items() if gold_entries}
