import pytest
from django.test import Client

from annotator.accounts.models import User
from annotator.annotations.services.store import add_document
from annotator.projects.models import Project, Role
from tests.support.builders import build_story


@pytest.fixture
def project(db):
    return Project.objects.create(name="Talks")


def add_member(project, name, role):
    user = User.objects.create_user(name)
    project.memberships.create(user=user, role=role)
    return user


@pytest.fixture
def lead(project):
    return add_member(project, "lead", Role.LEAD)


@pytest.fixture
def first(project):
    return add_member(project, "first", Role.ANNOTATOR)


@pytest.fixture
def second(project):
    return add_member(project, "second", Role.ANNOTATOR)


@pytest.fixture
def document(project):
    return add_document(project, build_story())


@pytest.fixture
def client_of():
    def create_client(user):
        client = Client()
        client.force_login(user)
        return client

    return create_client
