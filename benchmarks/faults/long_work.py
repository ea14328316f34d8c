"""How long saves wait while long jobs write or read the same database."""

import time
from collections.abc import Callable
from typing import Any

import msgspec
from msgspec.structs import replace

from corpus.scheme import Scheme
from corpus.scheme_changes.editing import build_attribute_draft
from tests.support.faults.clients import LeadClient
from tests.support.faults.content import build_corpus_zip
from tests.support.faults.site import format_latencies, run_temporary_site


def measure_long_jobs(database: str, *, tokens: int = 1_000_000) -> list[str]:
    small_documents, large_document = (
        build_corpus_zip("many", tokens // 5000, 5000),
        build_corpus_zip("one", 1, tokens),
    )
    with run_temporary_site(database) as site:
        site.create_project(10)
        site.server.start()
        site.start_editing(interval_seconds=0.5)
        lead, problems = site.create_lead_client(), []

        def measure(title: str, operation: Callable[[], object]) -> None:
            start_time = time.monotonic()
            operation()
            end_time = time.monotonic()
            site.wait_until_saved()
            latencies = format_latencies(site.get_latencies(start_time, end_time))
            print(f"{title}, {end_time - start_time:.1f} s. {latencies}")

        def run_import(archive: bytes) -> None:
            job = lead.wait_until_finished(lead.start_import(archive))
            if job["failed"] or any(line["kind"] == "error" for line in job["report"]):
                problems.append(f"an import failed: {job!r:.300}")

        measure("Nothing else", lambda: time.sleep(3))
        measure(f"Import of {tokens:,} tokens in documents of 5,000", lambda: run_import(small_documents))
        measure(f"Import of one document of {tokens:,} tokens", lambda: run_import(large_document))
        measure("Backup", lambda: site.server.run("backup", site.home / "backup.zip"))
        measure("Move of all documents to another scheme", lambda: _move_all(lead))
        measure("Renaming of a value that every imported pronoun has", lambda: _rename_value(lead))
        return problems + site.stop_editing()


def _get_schemes(lead: LeadClient) -> Any:
    return lead.get("/api/schemes/")["results"]


def _apply_by_job(lead: LeadClient, path: str, change: dict[str, Any]) -> None:
    job = lead.wait_until_finished(lead.get(path, change)["id"])
    assert not job["failed"], job["message"]


def _move_all(lead: LeadClient) -> None:
    [source] = _get_schemes(lead)
    copy = {"project": lead.project, "language": "en", "name": "ours", "copy": source["name"]}
    target = lead.get("/api/schemes/", copy)
    documents = [document["id"] for document in lead.get("/api/documents/?page_size=1000")["results"]]
    move = {"seen": source["digest"] + target["digest"], "target": target["id"], "documents": documents}
    _apply_by_job(lead, f"/api/schemes/{source['id']}/move/", move | {"apply": True})


def _rename_value(lead: LeadClient) -> None:
    scheme = _get_schemes(lead)[-1]
    level = msgspec.convert(scheme["definition"], Scheme).rules.level
    attribute_index = [attribute.name.lower() for attribute in level.attributes].index("type")
    draft = build_attribute_draft(level, attribute_index)
    values = [replace(value, name="happening") if value.name == "event" else value for value in draft.values]
    attribute = msgspec.to_builtins(replace(draft, values=values))
    change = {"seen": scheme["digest"], "at": attribute_index, "attribute": attribute, "apply": True}
    _apply_by_job(lead, f"/api/schemes/{scheme['id']}/attributes/", change)
