"""No page or endpoint makes more queries when there is more data."""

import re

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from annotator.texts.models import Text
from corpus.translation.categories import QUOTAS
from tests.support.access_rules import DISABLED_URLS
from tests.support.scale.mt_data import add_suites
from tests.support.scale.read_requests import build_read_requests
from tests.support.scale.text_generator import TextGenerator
from tests.support.scale.url_parameters import create_full_demo, get_text_parameters
from tests.support.scale.write_requests import LONG, WRITES

pytestmark = pytest.mark.slow


def count_read_queries(ids):
    counts, write_only = {}, set()
    for visit in build_read_requests(ids):
        client = visit.create_client()
        if visit.send(client) == 405:
            write_only.add(visit.name)
            continue
        with CaptureQueriesContext(connection) as queries:
            assert visit.send(client) in (200, 302, 403), visit.title
        counts[visit.title] = len(queries)
    assert (write_only | DISABLED_URLS) - {write.name for write in WRITES.values()} == set()
    return counts


def count_write_queries(ids):
    """Also shows that each request of the benchmark does its work."""
    counts = {}
    for title, write in WRITES.items():
        if write.variant == LONG:
            continue
        with transaction.atomic():
            with write.prepare(ids) as (visit, client):
                connection.queries_log.clear()
                with CaptureQueriesContext(connection) as captured:
                    assert visit.send(client) < 400, title
                queries = captured.captured_queries
            transaction.set_rollback(True)
        wrote = any(re.match("INSERT|UPDATE|DELETE", query["sql"]) for query in queries)
        assert wrote != write.changes_nothing, title
        counts[title] = len(queries)
    return counts


def find_growth(count):
    demo = create_full_demo()
    talk = Text.objects.get(pk=demo["text_id"])
    ids = {
        "demo": demo,
        "usual": get_text_parameters(TextGenerator(talk, token_count=500, member_count=2).add_text()),
    }
    before = count(ids | {"suites": add_suites(talk.project, dict.fromkeys(QUOTAS, 1))})
    assert len(before) > 90

    # More texts and people, and longer documents.
    generator = TextGenerator(talk, token_count=1000, member_count=5)
    first, *_ = [generator.add_text() for _ in range(3)]
    grown = count(ids | {"usual": get_text_parameters(first), "suites": add_suites(talk.project)})
    return {
        title: (before[title], query_count)
        for title, query_count in grown.items()
        if query_count > before[title]
    }


def test_query_counts_do_not_grow(db):
    assert find_growth(count_read_queries) == {}


def test_query_counts_of_writes_do_not_grow(db):
    grown = find_growth(count_write_queries)
    # These read or rewrite one annotation after another, and write rows in batches.
    rewriting = ("attribute", "correct-text", "-corrections", "destroy", "bin-detail")
    assert {title: counts for title, counts in grown.items() if not any(map(title.count, rewriting))} == {}
