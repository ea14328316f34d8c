import pytest
from django.db import connection

from tests.support.faults.kills import kill_server
from tests.support.faults.postgres import find_program_directory

pytestmark = pytest.mark.slow


def test_no_acknowledged_edit_is_lost_when_the_server_is_killed():
    if connection.vendor == "postgresql" and not find_program_directory():
        pytest.skip("this needs initdb, for a PostgreSQL of its own")
    assert kill_server(connection.vendor, kills=3, seed=1) == []
