"""Imports and exports, which answer with a job, and joining the texts that were imported."""

from typing import Any

import msgspec
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import parsers, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.base import get_api_user
from annotator.api.jobs import JobSerializer
from annotator.api.msgspec_support import build_body_schema, parse_body
from annotator.api.resources import validate_body
from annotator.exchange.joining import join_texts, separate_document
from annotator.exchange.selectors import ExportSelection
from annotator.exchange.services import start_export, start_import
from annotator.intake.services import drafts
from annotator.jobs.models import Job
from annotator.projects.access import get_managed_project_or_404
from annotator.texts.models import Document
from corpus import limits
from corpus.errors import InputError
from corpus.formats.encoding import ENCODINGS
from corpus.formats.raw.columns import parse_column_names
from corpus.formats.raw.model import RawReadOptions, RawSource
from corpus.languages import parse_language_code, parse_language_tags
from corpus.names import validate_name
from corpus.validation import check_upload_size


class CorpusUploadSerializer(serializers.Serializer[Any]):
    file = serializers.FileField(help_text="A zip of MMAX2 or CoNLL-U files, or one CoNLL-U file.")
    annotator = serializers.CharField(required=False, help_text="A member. Without one, the starting point.")
    language = serializers.CharField(required=False)
    scheme = serializers.CharField(required=False, help_text="For CoNLL-U.")
    update_existing = serializers.BooleanField(
        source="update", required=False, help_text="Apply a newer version of the files to an earlier import."
    )


class TextUploadSerializer(serializers.Serializer[Any]):
    files = serializers.ListField(child=serializers.FileField(max_length=300), min_length=1, max_length=20)
    languages = serializers.ListField(
        child=serializers.CharField(),
        default=list,
        help_text="One for each file; none for a table, TMX or zip.",
    )
    name = serializers.CharField(default="")
    scheme = serializers.CharField(default="", max_length=limits.NAME_LENGTH)
    segmented = serializers.BooleanField(default=False)
    tokenized = serializers.BooleanField(default=False)
    aligned = serializers.BooleanField(default=False)
    select_languages = serializers.CharField(
        default="", help_text="Such as en,pt-BR: picks from a table, TMX or zip, or names those of `columns`."
    )
    columns = serializers.CharField(
        default="", help_text="A table's text columns, such as 2,3 or source,target."
    )
    header = serializers.BooleanField(
        default=None, allow_null=True, help_text="Whether a table has a header row. Detected by default."
    )
    encoding = serializers.ChoiceField(
        list(ENCODINGS), default="", allow_blank=True, help_text="Detected by default."
    )
    trust_languages = serializers.BooleanField(default=False)


class JoinSerializer(serializers.Serializer[Any]):
    text = serializers.IntegerField(help_text="The text that stays, and keeps its name.")
    translation = serializers.IntegerField(help_text="The text whose documents move into it.")


class SeparationSerializer(serializers.Serializer[Any]):
    document = serializers.IntegerField()
    name = serializers.CharField(help_text="The name of the new text.")


class TextReferenceSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    name = serializers.CharField()


def _build_job_response(job: Job) -> Response:
    return Response(JobSerializer(job).data, 202)


class TransferViewSet(viewsets.ViewSet):
    lookup_url_kwarg = "project_id"
    lookup_value_converter = "int"

    @extend_schema(request=CorpusUploadSerializer, responses={202: JobSerializer})
    @action(["post"], detail=True, parser_classes=[parsers.MultiPartParser])
    def imports(self, request: Request, project_id: int) -> Response:
        """For leads: import annotated documents."""
        project, values = (
            get_managed_project_or_404(get_api_user(request), project_id),
            validate_body(CorpusUploadSerializer, request),
        )
        file = values.pop("file")
        return _build_job_response(
            start_import(
                project=project, user=get_api_user(request), name=file.name, content=file.read(), **values
            )
        )

    @extend_schema(request=TextUploadSerializer, responses={202: JobSerializer})
    @action(["post"], detail=True, url_path="raw-texts", parser_classes=[parsers.MultiPartParser])
    def raw_texts(self, request: Request, project_id: int) -> Response:
        """For leads: split, align and pre-mark raw text."""
        project, values = (
            get_managed_project_or_404(get_api_user(request), project_id),
            validate_body(TextUploadSerializer, request),
        )
        files, languages = (
            values["files"],
            [parse_language_code(language) for language in values.pop("languages")],
        )
        if len(languages) not in (0, len(files)):
            raise InputError("give one language for each file, or none at all")
        check_upload_size(sum(file.size for file in files))
        values["languages"] = parse_language_tags(values["select_languages"])
        values["columns"] = parse_column_names(values["columns"])
        draft = drafts.create_draft(
            project=project,
            owner=get_api_user(request),
            name=values["name"] and validate_name(values["name"], "a text"),
            scheme=values["scheme"],
            options=msgspec.convert(values, RawReadOptions),
            sources=[
                RawSource(file.name, file.read(), language, values["encoding"])
                for file, language in zip(files, languages or [""] * len(files), strict=True)
            ],
        )
        return _build_job_response(drafts.start_import(draft))

    @extend_schema(request=build_body_schema(ExportSelection), responses={202: JobSerializer})
    @action(["post"], detail=True)
    def exports(self, request: Request, project_id: int) -> Response:
        """For leads: start an export, which becomes the job's result."""
        project = get_managed_project_or_404(get_api_user(request), project_id)
        return _build_job_response(
            start_export(
                project=project, user=get_api_user(request), selection=parse_body(request, ExportSelection)
            )
        )

    @extend_schema(request=JoinSerializer, responses=TextReferenceSerializer)
    @action(["post"], detail=True, url_path="join-texts")
    def join_texts(self, request: Request, project_id: int) -> Response:
        """For leads: make two texts in different languages one parallel text."""
        project, values = (
            get_managed_project_or_404(get_api_user(request), project_id),
            validate_body(JoinSerializer, request),
        )
        target, source = (get_object_or_404(project.texts, pk=values[key]) for key in ("text", "translation"))
        join_texts(target, source)
        return Response(TextReferenceSerializer(target).data)

    @extend_schema(request=SeparationSerializer, responses={201: TextReferenceSerializer})
    @action(["post"], detail=True, url_path="separate-document")
    def separate_document(self, request: Request, project_id: int) -> Response:
        """For leads: make one language of a text a text of its own."""
        project, values = (
            get_managed_project_or_404(get_api_user(request), project_id),
            validate_body(SeparationSerializer, request),
        )
        document = get_object_or_404(Document, pk=values["document"], text__project=project)
        return Response(TextReferenceSerializer(separate_document(document, values["name"])).data, 201)
