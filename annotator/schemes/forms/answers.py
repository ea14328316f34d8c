"""Parsing the choices that the preview page posts."""

import msgspec
from django.http import QueryDict

from annotator.schemes.answers import Answer
from corpus.errors import InputError
from corpus.formats.json import parse_json


def parse_answers(data: QueryDict) -> list[Answer]:
    try:
        return [parse_json(choice.encode(), Answer) for choice in data.getlist("choice")]
    except msgspec.DecodeError:
        raise InputError("the form was not sent as it was shown") from None
