import pytest

from annotator.accounts.services import create_api_token
from tests.support.api_client import ApiClient


@pytest.fixture
def api_of():
    return lambda user: ApiClient(create_api_token(user, "tests"))
