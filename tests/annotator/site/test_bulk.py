import pytest
from django.db import IntegrityError, transaction

from annotator.annotations.models import StoredMarkable
from annotator.annotations.services.store import add_document
from annotator.site.bulk import delete_rows, insert_plain_rows
from tests.support.builders import build_story

COLUMNS = ["annotation_id", "level", "markable_id", "state", "initial", "revision", "version", "has_pointer"]
TEXTS = ["", " ", "\\N", "NULL", 'a"b,c', "\\", "one\n\\.\ntwo", "\r", "\r\n", "\t", "%s", "é𝄞"]


def test_plain_rows_arrive_as_they_were_given_and_only_once(project):
    annotation = add_document(project, build_story()).annotations.get()
    rows = [
        (annotation.pk, "odd", str(index), text, text, text, index, index % 2 == 0)
        for index, text in enumerate(TEXTS)
    ]
    insert_plain_rows(StoredMarkable._meta.db_table, COLUMNS, rows)
    assert list(annotation.markables.filter(level="odd").order_by("pk").values_list(*COLUMNS)) == rows
    with pytest.raises(IntegrityError), transaction.atomic():
        insert_plain_rows(StoredMarkable._meta.db_table, COLUMNS, rows)


def test_delete_rows_deletes_only_the_queryset_in_one_statement(project, django_assert_num_queries):
    for name in ("deleted", "kept"):
        add_document(project, build_story(name=name))
    markables = StoredMarkable.objects.all()
    with django_assert_num_queries(1):
        delete_rows(markables.filter(annotation__document__text__name="deleted"))
        delete_rows(markables.filter(pk__in=[]))
    assert set(markables.values_list("annotation__document__text__name", flat=True)) == {"kept"}
