"""Exporting a document, editing it in MMAX2 and importing it again."""

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone
from msgspec.structs import replace

from annotator.annotations.models import Annotation
from annotator.annotations.services.edits import revise_annotation
from annotator.annotations.services.store import get_or_create_annotation, load_document
from tests.support.mmax2_editor import Mmax2Editor


def export_to_editor(directory, *options):
    call_command("export", directory, "--project", "Talks", "--format", "mmax", *options)
    return Mmax2Editor(directory / "EN/story.mmax")


def save_and_import(editor, annotator, *options):
    editor.save()
    annotator_options = ["--annotator", annotator] if annotator else []
    call_command("import_mmax", editor.path.parents[2], "--project", "Talks", *annotator_options, *options)


def set_function(annotation, markable_id, function):
    def build_states(document):
        markable = document.by_key["coref", markable_id]
        return {markable.key: replace(markable, values=markable.values | {"type": function})}

    revise_annotation(annotation=annotation, author=annotation.annotator, new_states=build_states)


def get_functions(username):
    document = load_document(Annotation.objects.get(annotator__username=username))
    return [document.labels(pronoun)["type"] for pronoun in document.pronouns]


@pytest.fixture
def annotation(document, first):
    annotation = get_or_create_annotation(document, first)
    set_function(annotation, "markable_3", "event")
    return annotation


def test_an_export_that_was_only_saved_is_no_change(tmp_path, annotation, capsys):
    save_and_import(export_to_editor(tmp_path, "--annotator", "first"), "first")
    assert "is there already" in capsys.readouterr().out
    assert annotation.edits.count() == 1


def test_an_annotators_export_is_reimported_as_an_edit(tmp_path, annotation):
    editor = export_to_editor(tmp_path, "--annotator", "first")
    editor.set_values("markable_4", type="anaphoric", antecedent=editor.create("word_2", mention="np"))
    editor.delete("markable_2")
    save_and_import(editor, "first")
    assert get_functions("first") == ["event", "anaphoric", None]
    assert annotation.edits.count() == 2
    editor.set_values("markable_5", type="pleonastic")
    with pytest.raises(CommandError, match="--update"):
        save_and_import(editor, "first")
    save_and_import(editor, "first", "--update")
    assert get_functions("first") == ["event", "anaphoric", "pleonastic"]
    call_command("check_data")


def test_work_done_here_in_the_meantime_is_never_replaced(tmp_path, annotation):
    editor = export_to_editor(tmp_path, "--annotator", "first")
    editor.set_values("markable_4", type="pleonastic")
    set_function(annotation, "markable_5", "event")
    with pytest.raises(CommandError, match="has been edited here"):
        save_and_import(editor, "first", "--update")
    assert get_functions("first") == ["event", None, "event"]


def test_finished_work_must_be_reopened_first(tmp_path, annotation):
    editor = export_to_editor(tmp_path, "--annotator", "first")
    editor.set_values("markable_4", type="pleonastic")
    Annotation.objects.filter(pk=annotation.pk).update(finished_at=timezone.now())
    with pytest.raises(CommandError, match="reopen it first"):
        save_and_import(editor, "first")


def test_a_reimported_starting_point_is_partial_until_every_pronoun_is_complete(tmp_path, document):
    editor = export_to_editor(tmp_path, "--start")
    editor.set_values("markable_3", type="event")
    with pytest.raises(CommandError, match="say whose work it is"):
        save_and_import(editor, None)
    save_and_import(editor, "mia")
    imported = Annotation.objects.get(annotator__username="mia")
    assert not imported.get_status().is_whole
    for markable_id in ("markable_4", "markable_5"):
        editor.set_values(markable_id, type="pleonastic")
    save_and_import(editor, "mia", "--update")
    assert imported.get_status().is_whole
    assert document.text.project.schemes.count() == 1
