import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.register_profile("long", settings.get_profile("seeded"), max_examples=500)
settings.load_profile(os.environ.get("PARCOR_TEST_PROFILE", "seeded"))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Add the markers that follow from a test's fixtures. Other tests declare theirs."""
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker(pytest.mark.browser)
        if "real_data" in item.fixturenames:
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session")
def real_data():
    directory = Path(os.environ.get("PARCOR_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not directory.is_dir():
        pytest.skip(f"the real corpora are not in {directory}; set PARCOR_TEST_DATA")
    return directory
