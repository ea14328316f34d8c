"""The plain SQL on the save path agrees with the ORM."""

from itertools import product

import pytest
from django.http import Http404

from annotator.accounts.models import User
from annotator.annotations.access import get_readable_annotation_or_404, get_readable_annotations
from annotator.annotations.models import Annotation
from annotator.annotations.selectors.lookups import find_annotation


def get_typed_field_values(annotation):
    text = annotation.document.text
    instances = [annotation, annotation.scheme, annotation.document, text, text.project, annotation.annotator]
    return [
        (field, type(value := getattr(instance, field.attname)), value)
        for instance in instances
        if instance
        for field in instance._meta.concrete_fields
    ]


def test_find_annotation_loads_the_same_values_as_the_orm_in_one_query(tab, django_assert_num_queries):
    tab.label(3, type="event")
    for expected in Annotation.objects.all():
        with django_assert_num_queries(1):
            values = get_typed_field_values(find_annotation(expected.pk))
        assert values == get_typed_field_values(expected)


@pytest.mark.parametrize("annotation_id", [0, 10**30])
def test_find_annotation_returns_none_for_an_unknown_id(annotation, annotation_id):
    assert find_annotation(annotation_id) is None


@pytest.mark.parametrize(("is_hidden", "is_member"), [(False, True), (True, True), (False, False)])
def test_the_access_check_agrees_with_the_queryset(project, annotation, lead, second, is_hidden, is_member):
    User.objects.create_superuser("admin")
    project.hidden = is_hidden
    project.save()
    if not is_member:
        project.memberships.filter(user=annotation.annotator).delete()
    for user, candidate in product(User.objects.all(), Annotation.objects.all()):
        if candidate in get_readable_annotations(user):
            assert get_readable_annotation_or_404(user, candidate.pk) == candidate
        else:
            with pytest.raises(Http404):
                get_readable_annotation_or_404(user, candidate.pk)
