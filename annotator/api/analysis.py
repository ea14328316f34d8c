"""The analyses as JSON. They take the same parameters as their pages."""

from typing import Any

from django import forms
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from msgspec import Struct
from rest_framework import viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.alignments.access import get_managed_pair_or_404
from annotator.alignments.services.aligning import load_alignment
from annotator.alignments.services.corrections import link_word
from annotator.alignments.services.store import get_or_create_pair
from annotator.analysis.forms import AnalysisScopeForm, LanguagePairForm, RelabelForm, SearchForm
from annotator.analysis.selectors import metrics
from annotator.analysis.selectors.concordance import ConcordanceLine, SearchResults
from annotator.analysis.selectors.cross_lingual import LanguageComparison
from annotator.analysis.selectors.reader import ParallelReader
from annotator.analysis.selectors.scope import DocumentExclusion
from annotator.analysis.selectors.statistics import Statistics
from annotator.analysis.services import relabelling as relabelling_services
from annotator.api.base import ApiPagination, get_api_user
from annotator.api.msgspec_support import build_body_schema, build_json_schema, build_response, parse_body
from annotator.api.resources import validate_form
from annotator.projects.access import get_managed_project_or_404
from annotator.projects.models import Project
from corpus.markable import Markable


class ConcordanceResponse(Struct):
    based_on: str
    left_out: list[DocumentExclusion]
    # Their words are not aligned yet, so a search by translation leaves them out.
    unaligned_documents: list[int]
    count: int
    next: str | None
    previous: str | None
    results: list[ConcordanceLine]


class RelabelRequest(Struct, forbid_unknown_fields=True):
    """Without `confirmed` it is a preview. `selected` names results as "ANNOTATION:MARKABLE"; null is all."""

    new_label: str
    selected: list[str] | None
    begin_gold: bool = False
    confirmed: str = ""


class RelabelChange(Struct):
    document: int
    before: Markable
    after: Markable


class RelabelResponse(Struct):
    digest: str
    changes: list[RelabelChange]
    skipped: dict[str, int]
    new_gold_documents: list[int]
    # What will count afterwards.
    notes: list[str]
    # Null for a preview.
    relabelling: int | None


class UndoResponse(Struct):
    restored: int
    changed_since: int


class IndexedText(Struct):
    text: str


class WordLinks(Struct, forbid_unknown_fields=True):
    """A token of the source document, and all the tokens of the target that translate it."""

    word: int
    links: list[int]


def _build_parameters(form: type[AnalysisScopeForm]) -> list[OpenApiParameter]:
    types_by_field = {forms.IntegerField: int, forms.BooleanField: bool}
    declared_parameters = [
        OpenApiParameter(
            name, types_by_field.get(type(field), str), many=name == "label", description=field.help_text
        )
        for name, field in form.declared_fields.items()
    ]
    return [*(OpenApiParameter(name, str) for name in form.scope_field_names), *declared_parameters]


class AnalysisViewSet(viewsets.ViewSet):
    """For leads. Each answer says whose annotations it is based on."""

    lookup_url_kwarg = "project_id"
    lookup_value_converter = "int"

    def _get_project(self) -> Project:
        return get_managed_project_or_404(get_api_user(self.request), self.kwargs["project_id"])

    def _search_concordance(self, project: Project) -> SearchResults:
        form = validate_form(SearchForm(project, self.request.query_params))
        return SearchResults(form.get_scope(), form.build_query(), form.cleaned_data["target"])

    @extend_schema(
        parameters=_build_parameters(AnalysisScopeForm),
        responses={200: build_json_schema(metrics.StatisticsMetrics)},
    )
    @action(["get"], detail=True)
    def statistics(self, request: Request, project_id: int) -> Response:
        """The metrics of the statistics page and of `parcor stats --json`."""
        scope = validate_form(AnalysisScopeForm(self._get_project(), request.query_params)).get_scope()
        return build_response(metrics.build_statistics_metrics(Statistics(scope)))

    @extend_schema(
        parameters=_build_parameters(LanguagePairForm),
        responses={200: build_json_schema(metrics.CrossLingualMetrics)},
    )
    @action(["get"], detail=True)
    def across(self, request: Request, project_id: int) -> Response:
        """Matches, deletions, insertions and translations between two languages."""
        form = validate_form(LanguagePairForm(self._get_project(), request.query_params))
        across = LanguageComparison(
            form.get_scope(), form.cleaned_data["source"], form.cleaned_data["target"]
        )
        return build_response(metrics.build_cross_lingual_metrics(across))

    @extend_schema(
        parameters=_build_parameters(AnalysisScopeForm),
        responses={200: build_json_schema(metrics.ConsistencyMetrics)},
    )
    @action(["get"], detail=True)
    def consistency(self, request: Request, project_id: int) -> Response:
        """Possible errors. The concordance lists them by `slip` and by `phrase`."""
        scope = validate_form(AnalysisScopeForm(self._get_project(), request.query_params)).get_scope()
        return build_response(metrics.build_consistency_metrics(scope))

    @extend_schema(
        parameters=[
            *_build_parameters(SearchForm),
            OpenApiParameter("page", int),
            OpenApiParameter("page_size", int),
        ],
        responses={200: build_json_schema(ConcordanceResponse)},
    )
    @action(["get"], detail=True)
    def concordance(self, request: Request, project_id: int) -> Response:
        """Search by words, labels, antecedent and translation."""
        results: Any = self._search_concordance(self._get_project())
        paging = ApiPagination()
        lines: list[ConcordanceLine] = paging.paginate_queryset(results, request) or []
        unaligned = list(dict.fromkeys(source.document_id for source, _ in results.unaligned))
        links = paging.get_next_link(), paging.get_previous_link()
        return build_response(
            ConcordanceResponse(results.basis, results.exclusions, unaligned, len(results), *links, lines)
        )

    @extend_schema(
        parameters=_build_parameters(SearchForm),
        request=build_body_schema(RelabelRequest),
        responses={200: build_json_schema(RelabelResponse)},
    )
    @action(["post"], detail=True)
    def relabel(self, request: Request, project_id: int) -> Response:
        """Preview a new label for search results in gold. Send the preview's digest to apply it."""
        project, payload = self._get_project(), parse_body(request, RelabelRequest)
        label = validate_form(RelabelForm({"new_label": payload.new_label})).cleaned_data["new_label"]
        selected = None if payload.selected is None else set(payload.selected)
        plan = relabelling_services.plan_relabelling(
            self._search_concordance(project), selected, label, begin_gold=payload.begin_gold
        )
        try:
            if payload.confirmed not in ("", plan.digest):
                raise relabelling_services.StalePreviewError
            relabelling_id = (
                relabelling_services.apply_relabelling(project, plan, get_api_user(request)).pk
                if payload.confirmed
                else None
            )
        except relabelling_services.StalePreviewError:
            return Response({"detail": "The annotations have changed since the preview."}, 409)
        changes = [
            RelabelChange(change.work.document_id, change.before, change.after) for change in plan.changes
        ]
        new_gold = [work.document_id for work in plan.new_gold]
        return build_response(
            RelabelResponse(plan.digest, changes, dict(plan.skipped), new_gold, plan.notes, relabelling_id)
        )

    @extend_schema(request=None, responses={200: build_json_schema(UndoResponse)})
    @action(["post"], detail=True, url_path="relabellings/<int:relabelling_id>/undo")
    def undo(self, request: Request, project_id: int, relabelling_id: int) -> Response:
        """Undo a relabelling, except where a markable was edited since. A refusal keeps the undo."""
        relabelling = get_object_or_404(self._get_project().relabellings, pk=relabelling_id)
        return build_response(
            UndoResponse(*relabelling_services.undo_relabelling(relabelling, get_api_user(request)))
        )


class ParallelTextViewSet(viewsets.ViewSet):
    """A document beside one of its translations."""

    lookup_url_kwarg = "document_id"
    lookup_value_converter = "int"

    @extend_schema(responses={200: build_json_schema(IndexedText)})
    @action(["get"], detail=True, url_path="reader/<int:target_id>")
    def reader(self, request: Request, document_id: int, target_id: int) -> Response:
        """The sentence pairs as text, with pronoun pairs and antecedents indexed."""
        source, target = get_managed_pair_or_404(
            get_api_user(request), document_id, target_id
        ).order_documents(document_id)
        if (alignment := load_alignment(source, target, with_links=False)) is None:
            job = get_or_create_pair(source, target).sentence_job_id
            return Response({"detail": f"The sentences are not aligned yet; see the job {job}."}, 409)
        return build_response(IndexedText(ParallelReader(source, target, alignment.groups).format_as_text()))

    @extend_schema(request=build_body_schema(WordLinks), responses={204: None})
    @action(["post"], detail=True, url_path="reader/<int:target_id>/links")
    def links(self, request: Request, document_id: int, target_id: int) -> Response:
        """Correct one word's links. Aligning again keeps them."""
        source, target = get_managed_pair_or_404(
            get_api_user(request), document_id, target_id
        ).order_documents(document_id)
        payload = parse_body(request, WordLinks)
        link_word(source, target, payload.word, payload.links)
        return Response(status=204)
