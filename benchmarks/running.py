"""Timing one `parcor` command as a whole process."""

import os
import subprocess
import sys
import time

from tests.support.server import ROOT, Server


def time_command(site: Server, *arguments: object) -> tuple[float, float, float]:
    """Run the command, and return its wall seconds, CPU seconds and peak memory in MB."""
    started = time.perf_counter()
    command = subprocess.Popen(
        [sys.executable, ROOT / "manage.py", *map(str, arguments)],
        env=site.environment,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
    )
    errors = command.stderr.read().decode() if command.stderr else ""
    _, status, usage = os.wait4(command.pid, 0)
    if status:
        raise SystemExit(f"`parcor {' '.join(map(str, arguments))}` failed: {errors[-2000:]}")
    return time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
