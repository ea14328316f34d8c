import pytest

from annotator.annotations.services.store import add_document
from annotator.translation.services.suites import freeze_suite
from tests.support import mt_fixtures
from tests.support.mt_systems import add_reference, create_draft_suite, create_system


@pytest.fixture
def source(project):
    document = add_document(project, mt_fixtures.build_english_document())
    add_reference(document, "fr", mt_fixtures.REFERENCE)
    return document


@pytest.fixture
def suite(source):
    """Frozen and open, with the systems Alpha (other words) and Beta (careless)."""
    frozen_suite = create_draft_suite(source)
    freeze_suite(frozen_suite)
    frozen_suite.open_tasks = ["judging", "selection"]
    frozen_suite.save()
    create_system(source, "Alpha", mt_fixtures.OTHER_WORDS)
    create_system(source, "Beta", mt_fixtures.CARELESS)
    return frozen_suite
