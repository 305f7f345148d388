"""The commands as whole processes: wall time and peak memory, on all cores."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from harness import duration, print_table, spectra


def run(
    *arguments: object, folder: str, limit: float = 3600, **environment: str
) -> tuple[float, str]:
    """Seconds, and a table cell with the peak memory too."""
    command = ["timeout", str(limit), sys.executable, "-m", "wavesift", *map(str, arguments)]
    quiet, start = subprocess.DEVNULL, time.perf_counter()
    process = subprocess.Popen(
        command, cwd=folder, stdout=quiet, stderr=quiet, env=os.environ | environment
    )
    _, status, usage = os.wait4(process.pid, 0)
    seconds, process.returncode = time.perf_counter() - start, os.waitstatus_to_exitcode(status)
    if process.returncode:
        return np.nan, f"> {limit:g} s" if seconds > limit else f"status {process.returncode}"
    return seconds, f"{duration(seconds)}, {usage.ru_maxrss / 1024:.0f} MB"


def write_table(size: str, folder: str) -> None:
    """In a process of its own, since a child's peak memory starts from its parent's."""
    if os.fork():
        os.wait()
        return
    X, y = spectra(size)
    header = "y," + ",".join(map(str, 1000 + np.arange(X.shape[1])))
    for name, rows in (("data.csv", slice(None)), ("new.csv", slice(100))):
        table = np.column_stack([y[rows], X[rows]])
        np.savetxt(Path(folder) / name, table, "%.6g", ",", header=header, comments="")
    os._exit(0)


def at_every_size(arguments: argparse.Namespace) -> None:
    data, cells = ("data.csv", "--target", "y"), {}
    for size in arguments.sizes:
        width = int(size.split("x")[1]) // 50
        jobs = {
            "inspect": ("inspect", "data.csv"),
            "select": ("select", *data, "--out", "model"),
            "select --method isrf": ("select", *data, "--method", "isrf"),
            "predict, up to 100 spectra": ("predict", "model", "new.csv"),
            "compare full,isrf,cars, 2 repeats": (
                "compare",
                *data,
                "--methods",
                "full,isrf,cars",
                "--repeats",
                2,
            ),
            "design, 4 bands": ("design", *data, "--bands", 4, "--width", width),
        }
        with tempfile.TemporaryDirectory() as folder:
            write_table(size, folder)
            for name, job in jobs.items():
                cells.setdefault(name, []).append(
                    run(*job, folder=folder, limit=max(600, arguments.limit))[1]
                )
    print_table(
        "Commands, nested and with their reports",
        ["Command", *arguments.sizes],
        [[k, *v] for k, v in cells.items()],
    )


def on_public_data(arguments: argparse.Namespace) -> None:
    sets = Path(os.environ["WAVESIFT_DATA"]).resolve() / "spectra"
    corn = (sets / "corn_m5.csv", "--target", "moisture", "--split-column", "set")
    paper = (
        "compare",
        *corn,
        "--methods",
        "full,ga-pls,random-frog,irf,ivissa,isrf",
        "--repeats",
        50,
    )
    fermentation = ("select", sets / "fermentation_mir.csv", "--target", "glucose")
    with tempfile.TemporaryDirectory() as folder:
        jobs = {
            "`--help`": ("--help",),
            "`select` on corn": ("select", *corn),
            "`select --method isrf` on corn": ("select", *corn, "--method", "isrf"),
            "`select --method mc-ga` on fermentation": (*fermentation, "--method", "mc-ga"),
        }
        rows = [
            [name, min(run(*job, folder=folder) for _ in range(2))[1]] for name, job in jobs.items()
        ]
        rows.append(
            [
                "`select` on corn, with nothing compiled yet",
                run("select", *corn, folder=folder, NUMBA_CACHE_DIR=folder)[1],
            ]
        )
        (one, one_cell), (two, two_cell) = (run(*paper, "--jobs", n, folder=folder) for n in (1, 2))
    rows.append(["The ISRF paper's corn table, one thread", one_cell])
    rows.append([f"The same on two threads: {one / two:.2f}x", two_cell])
    print_table("Commands on public data", ["Command", "Time, peak memory"], rows)
