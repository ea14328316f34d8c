import pytest
from django.core.management import CommandError, call_command
from django.db.models import F, Value
from django.db.models.functions import Replace

from annotator.alignments.models import SentenceGroup
from annotator.annotations.models import Annotation, Kind, Source
from annotator.annotations.services.store import get_or_create_annotation, write_annotation
from annotator.demo.services import add_demo
from annotator.operations.integrity_checks import find_problems
from annotator.texts.models import Document, DocumentTokens
from tests.support.builders import build_pronoun, build_story
from tests.support.mmax_files import LEVEL_FILE, SCHEME, build_markables_xml, build_mmax_files, write_files

pytestmark = pytest.mark.slow


def replace_in_column(rows, column, old, new):
    assert rows.filter(**{f"{column}__contains": old}).update(
        **{column: Replace(column, Value(old), Value(new))}
    )


CORRUPTIONS = {
    "is not a span": lambda annotation: replace_in_column(
        annotation.markables, "state", "[[5,6]]", "[[5,99]]"
    ),
    "markable_3 cannot be read": lambda annotation: annotation.markables.filter(
        markable_id="markable_3"
    ).update(state="{"),
    "another id or level": lambda annotation: annotation.markables.filter(markable_id="markable_3").update(
        markable_id="other"
    ),
    "which the scheme does not have": lambda annotation: (
        annotation.document.annotations.filter(kind=Kind.START).delete(),
        annotation.document.annotations.filter(kind=Kind.GOLD).update(kind=Kind.START),
    ),
    "links to markable_1, which does not exist": lambda annotation: annotation.markables.filter(
        markable_id="markable_1"
    ).delete(),
    "links to markable_2, which does not exist": lambda annotation: replace_in_column(
        annotation.markables, "state", '"antecedent":"markable_1"', '"antecedent":"markable_2"'
    ),
    "markables on each token is wrong": lambda annotation: annotation.coverage.update(counts=b"\1"),
    "count of markables is wrong": lambda annotation: Annotation.objects.update(markable_count=99),
    "wrongly indexed": lambda annotation: annotation.markables.update(has_pointer=False),
    "progress reads 2 of 3 pronouns, but its markables give 1 of 3": lambda annotation: (
        Annotation.objects.filter(pk=annotation.pk).update(complete_count=F("complete_count") + 1)
    ),
    "not in the state that its history gives": lambda annotation: replace_in_column(
        annotation.markables, "state", "pleonastic", "event"
    ),
    "does not begin from": lambda annotation: replace_in_column(
        annotation.markables, "initial", "[[8,9]]", "[[7,9]]"
    ),
    "version 3, but its history leads to version 1": lambda annotation: annotation.edits.filter(
        version=2
    ).delete(),
    "version 3, but its history leads to version 2": lambda annotation: annotation.edits.filter(
        version=3
    ).delete(),
    "of its history cannot be read": lambda annotation: annotation.edits.update(steps="[1]"),
    "does not have the revision": lambda annotation: annotation.markables.filter(
        markable_id="markable_4"
    ).update(revision="x"),
    "do not match their checksum": lambda annotation: replace_in_column(
        DocumentTokens.objects, "content", "John", "Jack"
    ),
    "its words are missing": lambda annotation: DocumentTokens.objects.all().delete(),
    "counts of tokens": lambda annotation: Document.objects.update(token_count=3),
    "no starting point": lambda annotation: Annotation.objects.filter(kind=Kind.START).delete(),
    "MMAX2 files cannot be read": lambda annotation: Source.objects.create(
        document=annotation.document, content=b"\xc1"
    ),
    "each sentence once": lambda annotation: SentenceGroup.objects.filter(position=2).delete(),
    "names a sentence that is missing": lambda annotation: SentenceGroup.objects.update(target_end=9),
    "the word link 0-77": lambda annotation: SentenceGroup.objects.update(links="[[0,77]]"),
    "position 7": lambda annotation: SentenceGroup.objects.filter(position=2).update(position=7),
}


def test_valid_data_has_no_problems(edited_annotation, capsys):
    add_demo()
    call_command("check_data")
    assert capsys.readouterr().out == "No problems were found.\n"


@pytest.mark.parametrize("message", CORRUPTIONS)
def test_each_kind_of_damage_is_found(edited_annotation, capsys, message):
    CORRUPTIONS[message](edited_annotation)
    with pytest.raises(CommandError, match="problem"):
        call_command("check_data")
    [line, *_] = [line for line in capsys.readouterr().out.splitlines() if message in line]
    assert line.startswith("Talks, ")
    assert "story (" in line


def test_edits_from_before_a_replacement_are_not_replayed(edited_annotation, edit_annotation):
    write_annotation(edited_annotation, build_story())
    edit_annotation(edited_annotation, build_pronoun(4, 8, type="event"))
    assert find_problems() == []


def test_an_imported_pointer_to_nothing_is_no_damage(tmp_path, first):
    pointer = '<attribute id="a" name="antecedent" type="markable_pointer"/></annotationscheme>'
    files = {
        "Schemes/coref.xml": SCHEME.replace("</annotationscheme>", pointer),
        LEVEL_FILE: build_markables_xml(
            'id="markable_1" span="word_4" mention="pronoun" antecedent="markable_9"'
        ),
    }
    call_command("import_mmax", write_files(tmp_path / "EN", build_mmax_files(**files)), "--project", "Talks")
    copy = get_or_create_annotation(Document.objects.get(), first)
    assert find_problems() == []
    replace_in_column(copy.markables, "state", "markable_9", "markable_8")
    assert find_problems() == ["Talks, fox (EN), first: markable_1 links to markable_8, which does not exist"]
