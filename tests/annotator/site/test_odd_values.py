import pytest
from django.core.exceptions import ValidationError

from annotator.projects.models import Project
from annotator.site.forms import RowsField
from tests.support.invalid_requests import INVALID_VALUES, create_demo_admin, send_invalid_requests

pytestmark = pytest.mark.slow


def test_no_url_fails_on_a_nul_or_a_huge_number(db):
    invalid_values = {name: INVALID_VALUES[name] for name in ("NUL", "huge number")}
    results = list(send_invalid_requests(*create_demo_admin(), invalid_values, singly=False))
    assert len(results) > 100
    assert [line for line in results if line] == []


def test_a_huge_id_is_no_choice(project):
    field = RowsField(Project.objects.all())
    assert list(field.clean([project.pk])) == [project]
    with pytest.raises(ValidationError):
        field.clean(["9" * 30])
