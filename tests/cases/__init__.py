"""Cases that the editor's tests run too, wherever it repeats a rule."""

import json
from pathlib import Path

import msgspec

from corpus.level import Level
from corpus.scheme import Scheme


def read_cases(name):
    return json.loads(Path(__file__).with_name(f"{name}.json").read_text(encoding="utf-8"))


def build_case_scheme(name):
    level = msgspec.convert(read_cases("schemes")[name]["level"], Level)
    return Scheme(name=name, levels=(level,), level=level.name)
