"""What every study command does around its study."""

import shlex
import sys
from collections.abc import Callable
from pathlib import Path

from wavesift.cli.options import Run
from wavesift.cli.terminal import say, show_result, showing_progress
from wavesift.errors import InputError
from wavesift.report.folder import save_result
from wavesift.studies.result import Result


def run_study(name: str, run: Run, study: Callable[[Path], Result]) -> None:
    """Run `study`, which is given a folder for its finished tasks; save and print its result."""
    out = run.out or Path(f"wavesift-{name}")
    if run.jobs == 0:
        raise InputError("--jobs cannot be 0. Give a number of threads, or -1 for all cores.")
    with showing_progress(run):
        result = study(out / "tasks")
        result.provenance.command = shlex.join(["wavesift", *sys.argv[1:]])
        save_result(result, out)
    show_result(result, run)
    if not (run.json or run.quiet):
        say(f"\nOpen the report: {out / 'report.html'}", "bold")
