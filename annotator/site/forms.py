"""The form renderer, and fields that several forms use."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from django import forms
from django.contrib import messages
from django.core.files.uploadedfile import UploadedFile
from django.db.models import Model
from django.forms.renderers import DjangoTemplates
from django.forms.utils import pretty_name
from django.http import HttpRequest
from django.utils.text import capfirst

from corpus.errors import InputError
from corpus.languages import parse_language_code
from corpus.validation import check_upload_size

ModelT = TypeVar("ModelT", bound=Model)


class FormRenderer(DjangoTemplates):
    field_template_name = "site/field.html"


@contextmanager
def as_form_error() -> Iterator[None]:
    """Convert an InputError into a form's ValidationError."""
    try:
        yield
    except InputError as error:
        raise forms.ValidationError(capfirst(str(error))) from error


class UploadField(forms.FileField):
    def validate(self, value: Any) -> None:
        super().validate(value)
        if isinstance(value, UploadedFile):
            with as_form_error():
                check_upload_size(value.size or 0)


class RowsField(forms.ModelMultipleChoiceField[ModelT]):
    """Rejects an id too large for SQLite, on which Django's field raises OverflowError."""

    def clean(self, value: Any) -> Any:
        try:
            return super().clean(value)
        except OverflowError as error:
            raise forms.ValidationError("Choose among those listed.") from error


class LanguageField(forms.CharField):
    """Accepts a language's code or English name, and returns the code."""

    def to_python(self, value: Any) -> str:
        text = super().to_python(value)
        with as_form_error():
            return parse_language_code(text) if text else ""


def build_filter_field(choices: Iterable[tuple[str, str]]) -> forms.ChoiceField:
    """Return a filter field whose default is "All"."""
    return forms.ChoiceField(choices=[("", "All"), *choices], required=False)


@contextmanager
def report_errors(request: HttpRequest, form: forms.BaseForm | None = None) -> Iterator[dict[str, Any]]:
    """Show errors as messages. Yields the cleaned data of `form`, or an empty dict if it is invalid."""
    for name, errors in form.errors.items() if form else ():
        messages.error(request, f"Nothing was changed. {pretty_name(name)}: {errors[0]}")
    try:
        yield form.cleaned_data if form and form.is_valid() else {}
    except InputError as error:
        messages.error(request, f"{capfirst(str(error))}.")
