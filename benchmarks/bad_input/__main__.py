"""Import each case in a process of its own, under a cap on memory and time, and export what gets in."""

import os
import resource
import signal
import sys
import tempfile
import traceback
import zipfile
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

import django
from django.core.management import execute_from_command_line

from benchmarks.bad_input.raw_files import RAW_CASES
from corpus.formats.files import write_zip
from tests.support.limit_cases import CASES, LimitCase

MEMORY_BYTES = 2 * 2**30
CPU_SECONDS = 30
ALL_CASES = CASES | RAW_CASES


class Result(NamedTuple):
    status: int
    output: str
    cpu_seconds: float
    peak_megabytes: int


def run_in_child(function: Callable[[], object]) -> Result:
    """Call `function` under the caps. The process is forked, so that starting Python is left out."""
    log = Path(os.environ["PARCOR_HOME"], "output.txt")
    if not (process_id := os.fork()):
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
        signal.alarm(20 * CPU_SECONDS)
        sys.stdout = sys.stderr = log.open("w", buffering=1)
        try:
            function()
        except BaseException as error:
            if not isinstance(error, SystemExit):
                traceback.print_exc()
            os._exit(1)
        os._exit(0)
    _, status, usage = os.wait4(process_id, 0)
    cpu_seconds = usage.ru_utime + usage.ru_stime
    return Result(os.waitstatus_to_exitcode(status), log.read_text(), cpu_seconds, usage.ru_maxrss >> 10)


def run_parcor(*arguments: str) -> Result:
    return run_in_child(lambda: execute_from_command_line(["parcor", *arguments]))


def write_case(case: LimitCase, archive: Path) -> None:
    files = case.files().items()
    write_zip(archive, ((path, data.encode() if isinstance(data, str) else data) for path, data in files))


def run_case(name: str, directory: Path) -> bool:
    case, archive = ALL_CASES[name], directory / "case.zip"
    # In a child too, so that the files count in no later peak.
    run_in_child(lambda: write_case(case, archive))
    with zipfile.ZipFile(archive) as files:
        importer = "import_conllu" if "a.conllu" in files.NameToInfo else "import_mmax"
    command = case.command or (importer, "--language", "en")
    results = [run_parcor(*command, str(archive), "--project", name)]
    for export_format, suffix in () if case.refusal else (("mmax", "zip"), ("conllu", "zip"), ("csv", "csv")):
        output_path = str(directory / f"out.{suffix}")
        results.append(
            run_parcor("export", output_path, "--project", name, "--format", export_format, "--overwrite")
        )
    failures = [
        result.output[-300:] or f"status {result.status}"
        for result in results
        if result.status != bool(case.refusal)
        or case.refusal not in result.output
        or "Traceback" in result.output
    ]
    outcome = f"FAILED: {failures}" if failures else "refused" if case.refusal else "imported and exported"
    seconds = max(result.cpu_seconds for result in results)
    megabytes = max(result.peak_megabytes for result in results)
    print(f"{name:<38}{seconds:5.1f} s {megabytes:5} MB  {outcome}", flush=True)
    return not failures


def main() -> int:
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(PARCOR_HOME=home, DATABASE_URL="", OPENBLAS_NUM_THREADS="1")
        os.environ["DJANGO_SETTINGS_MODULE"] = "annotator.settings"
        django.setup()
        import_module("annotator.urls")
        run_parcor("migrate", "--skip-checks")
        results = [run_case(name, Path(home)) for name in sys.argv[1:] or ALL_CASES]
    return not all(results)


if __name__ == "__main__":
    sys.exit(main())
