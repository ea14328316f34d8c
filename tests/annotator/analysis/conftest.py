import pytest
from django.urls import reverse

from tests.support.parallel_fixtures import add_parallel_text


@pytest.fixture
def voyage(project):
    return add_parallel_text(project)


@pytest.fixture
def visitor(client_of, lead):
    return client_of(lead)


@pytest.fixture
def api(visitor, project):
    def get(name, **query):
        response = visitor.get(reverse(f"api-analysis-{name}", args=[project.pk]), query)
        assert response.status_code == 200, response.content
        return response.json()

    return get
