"""Starting gold, and the endpoints that the editor calls during adjudication."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotator.accounts.access import get_authenticated_user
from annotator.annotations.access import get_readable_annotation_or_404
from annotator.annotations.models import Annotation
from annotator.annotations.views.endpoints import (
    annotation_endpoint,
    build_error_response,
    build_json_response,
)
from annotator.annotations.wire import DisputesResponse, FinishRequest, ProposalResponse, ProposedChange
from annotator.review.forms import SourcesForm
from annotator.review.models import Adjudication
from annotator.review.services import gold
from annotator.site.forms import report_errors
from annotator.texts.access import get_managed_document_or_404, get_managed_text_or_404
from corpus.errors import InputError
from corpus.formats.json import parse_json


def adjudicate_document(request: HttpRequest, document_id: int) -> HttpResponse:
    document = get_managed_document_or_404(get_authenticated_user(request), document_id)
    adjudication = Adjudication.objects.filter(gold__document=document).first()
    token = request.GET.get("token", "")
    token_query = f"?token={token}" if token.isdecimal() else ""
    form = SourcesForm(document, request.POST or None)
    uncompared = list(form.work.active().filter(adjudications=None)) if adjudication else []
    if adjudication and token_query and not uncompared and request.method == "GET":
        return redirect(adjudication.gold.get_absolute_url() + token_query)
    if form.is_valid():
        try:
            return redirect(
                gold.start_gold(document, list(form.cleaned_data["sources"])).get_absolute_url() + token_query
            )
        except InputError as error:
            form.add_error(None, str(error))
    context = {"project": document.text.project, "tab": "texts", "document": document, "form": form}
    if adjudication:
        open_disputes = gold.list_open_disputes(adjudication)
        changed_count = sum(dispute.changed for dispute in open_disputes)
        context |= {
            "gold": adjudication.gold,
            "open": len(open_disputes),
            "changed": changed_count,
            "uncompared": uncompared,
        }
    return render(request, "review/adjudicate.html", context)


def _get_adjudication_or_404(request: HttpRequest, annotation_id: int) -> Adjudication:
    annotation = get_readable_annotation_or_404(get_authenticated_user(request), annotation_id)
    adjudication = get_object_or_404(Adjudication, gold=annotation)
    adjudication.gold = annotation
    return adjudication


def get_disputes(request: HttpRequest, annotation_id: int) -> HttpResponse:
    return build_json_response(
        DisputesResponse(gold.list_disputes(_get_adjudication_or_404(request, annotation_id)))
    )


def get_proposal(request: HttpRequest, annotation_id: int) -> HttpResponse:
    adjudication = _get_adjudication_or_404(request, annotation_id)
    dispute_id, annotator, token = (request.GET.get(name, "") for name in ("dispute", "annotator", "token"))
    position = int(token[:9]) if token.isdecimal() else 0
    try:
        states = gold.propose_choice(adjudication, dispute_id, annotator, near=position)
    except InputError as error:
        return build_error_response(str(error), 409)
    changes = [ProposedChange(level, markable_id, state) for (level, markable_id), state in states.items()]
    return build_json_response(ProposalResponse(changes))


@annotation_endpoint
@require_POST
def finish_annotation(request: HttpRequest, annotation: Annotation) -> HttpResponse:
    gold.finish_annotation(annotation, finished=parse_json(request.body, FinishRequest).finished)
    return build_json_response({})


@require_POST
def set_training(request: HttpRequest, text_id: int) -> HttpResponse:
    text = get_managed_text_or_404(get_authenticated_user(request), text_id)
    with report_errors(request):
        gold.set_training(text, training=request.POST.get("training") == "on")
        if text.training:
            messages.success(request, "Annotators now practise on this text. Practice counts in no metric.")
        else:
            messages.success(request, "This text is no longer used for practice.")
    return redirect(text)
