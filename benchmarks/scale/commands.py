"""Times commands, and measures the idle server's memory."""

import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import urlopen

from benchmarks.reporting import print_metric
from benchmarks.running import time_command
from tests.support.server import ROOT, Server

START_REPEAT_COUNT = 3
IDLE_SECONDS = 15
PROJECT = ("--project", "Demo")
NAME = "Talk 0004"
TEXT = (*PROJECT, "--text", NAME)


def report_starting(site: Server) -> None:
    """`--help` loads all that a command imports at its start."""
    for name in sorted(path.stem for path in ROOT.glob("annotator/*/management/commands/[a-z]*.py")):
        wall_seconds, cpu_seconds, _ = sorted(
            time_command(site, name, "--help") for _ in range(START_REPEAT_COUNT)
        )[START_REPEAT_COUNT // 2]
        print_metric(f"{name} --help (s)", wall_seconds, maximum=1, note=f"CPU {cpu_seconds:.2f}")


def report(site: Server, title: str, *arguments: object, tokens: int = 0) -> None:
    wall_seconds, cpu_seconds, peak_megabytes = time_command(site, *arguments)
    rate = f"; {tokens / wall_seconds:,.0f} tokens a second" * bool(tokens)
    print_metric(f"{title} (s)", wall_seconds, note=f"CPU {cpu_seconds:.2f}; {peak_megabytes:.0f} MB{rate}")


def report_commands(site: Server) -> None:
    """The methods that need a large model have benchmarks of their own."""
    with TemporaryDirectory() as name:
        output_directory = Path(name)
        pair = (*TEXT, "--languages", "en", "de")
        english, german = (
            output_directory / "lines" / f"{NAME}.en-de.{language}" for language in ("en", "de")
        )
        source, target, links = (
            output_directory / "links" / f"{NAME}.{ending}" for ending in ("en", "de", "en-de.align")
        )
        reference = ("--reference", target, "--reference-alignment", links)
        scored = ("--source", source, *reference, "--output", target, "--output-alignment", links)
        commands: dict[str, tuple[object, ...]] = {
            "agreement, one text": ("agreement", *TEXT),
            "agreement": ("agreement", *PROJECT),
            "agreement --json": ("agreement", *PROJECT, "--json"),
            "stats, one text": ("stats", *TEXT),
            "stats": ("stats", *PROJECT),
            "export mmax, one text": (
                "export",
                output_directory / "mmax",
                *TEXT,
                "--format",
                "mmax",
                "--start",
            ),
            "export conllu, one text": (
                "export",
                output_directory / "conllu",
                *TEXT,
                "--format",
                "conllu",
                "--start",
            ),
            "export aligned, one text": ("export", output_directory / "lines", *TEXT, "--format", "aligned"),
            "export_alignment": ("export_alignment", output_directory / "links", *pair),
            "import_alignment": ("import_alignment", links, *pair),
            "align": ("align", english, german, "--languages", "en", "de"),
            "mt autoprf": ("mt", "autoprf", *scored),
            "mt apt": ("mt", "apt", *scored, "--language", "de"),
            "import_mmax, one text": (
                "import_mmax",
                output_directory / "mmax",
                *PROJECT,
                "--annotator",
                "from-mmax",
            ),
            "import_conllu, one text": (
                "import_conllu",
                output_directory / "conllu",
                *PROJECT,
                "--annotator",
                "from-conllu",
            ),
            "import_text": ("import_text", *PROJECT, "--name", "new", f"en={english}", f"de={german}"),
            "premark, one text": ("premark", *TEXT),
        }
        for title, arguments in commands.items():
            report(site, title, *arguments)
        _report_translation(site, output_directory)


def _report_translation(site: Server, output_directory: Path) -> None:
    """On one text, with the methods that need no language model."""
    site.python(
        f"from benchmarks.scale.mt_files import write_files; write_files({NAME!r}, {str(output_directory)!r})"
    )
    source, french, links, gaps, suite = (
        output_directory / name for name in ("en", "fr", "align", "gaps", "suite")
    )
    reference = ("--language", "fr", "--reference", french, "--reference-alignment", links)
    draw = (
        "mt",
        "suite",
        "draw",
        output_directory / "annotated" / "EN" / f"{NAME}.mmax",
        *reference,
        "--counting",
        "words",
    )
    output = ("--output", french, "--output-alignment", links, "--counting", "words")
    repair = ("mt", "postedit", "--source", source, "--translation", french, "--alignment", links)
    suite.write_text(site.run(*draw))
    commands: dict[str, tuple[object, ...]] = {
        "mt suite draw": draw,
        "mt suite source": ("mt", "suite", "source", suite),
        "mt suite score": ("mt", "suite", "score", suite, *output),
        "mt predict --method naive-bayes": (
            "mt",
            "predict",
            gaps,
            "--train",
            gaps,
            "--method",
            "naive-bayes",
        ),
        "mt postedit --method guillou": (*repair, "--method", "guillou"),
        "mt postedit --method guillou --project": (*repair, "--method", "guillou", *PROJECT),
    }
    for title, arguments in commands.items():
        report(site, title, *arguments)


def report_whole_project(site: Server) -> None:
    """Time the commands that read or write every markable."""
    tokens = int(site.python("from benchmarks.scale.building import count_tokens; print(count_tokens())"))
    with TemporaryDirectory() as name:
        output_directory = Path(name)
        report(site, "check_data", "check_data")
        report(site, "backup", "backup", output_directory / "backup.zip")
        report(
            Server(output_directory / "restored"),
            "restore, into SQLite",
            "restore",
            output_directory / "backup.zip",
        )
        report(
            site,
            "export mmax",
            "export",
            output_directory / "mmax",
            *PROJECT,
            "--format",
            "mmax",
            "--start",
            tokens=tokens,
        )
        report(
            site, "import_mmax", "import_mmax", output_directory / "mmax", "--project", "Again", tokens=tokens
        )


def report_idle(server: Server) -> None:
    started = time.perf_counter()
    server.start()
    try:
        urlopen(f"{server.url}/sign-in/").close()
        print_metric("from `start` to the first page (s)", time.perf_counter() - started)
        time.sleep(IDLE_SECONDS)
        assert server.process
        server_pid = str(server.process.pid)
        process_list = subprocess.check_output(
            ["ps", "-o", "rss=", "--pid", server_pid, "--ppid", server_pid], text=True
        )
        sizes = [int(kilobytes) / 1024 for kilobytes in process_list.split()]
        note = " + ".join(f"{size:.0f}" for size in sizes)
        print_metric("resident memory, idle, all processes (MB)", sum(sizes), maximum=250, note=note)
    finally:
        server.kill()
