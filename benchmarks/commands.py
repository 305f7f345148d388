"""The commands as whole processes: wall time and peak memory, on all cores."""

import argparse
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from harness import duration, print_table, spectra

#: A child's peak memory starts from its parent's, so a small process starts each command.
LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.run(sys.argv[1:], capture_output=True).returncode
print(status, time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def run(arguments: str, folder: str, limit: float = 3600, **environment: str) -> tuple[float, str]:
    """Seconds, and a table cell with the peak memory too."""
    command = ["timeout", str(limit), sys.executable, "-m", "wavesift", *shlex.split(arguments)]
    launch = [sys.executable, "-c", LAUNCHER, *command]
    answer = subprocess.check_output(launch, cwd=folder, env=os.environ | environment)
    status, seconds, kilobytes = map(float, answer.split())
    if status:
        return np.nan, f"> {limit:g} s" if seconds > limit else f"status {status:g}"
    return seconds, f"{duration(seconds)}, {kilobytes / 1024:.0f} MB"


def write_tables(size: str, folder: str) -> None:
    X, y = spectra(size)
    header = "y," + ",".join(map(str, 1000 + np.arange(X.shape[1])))
    for name, rows in (("data.csv", slice(None)), ("new.csv", slice(100))):
        table = np.column_stack([y[rows], X[rows]])
        np.savetxt(Path(folder) / name, table, "%.6g", ",", header=header, comments="")


def at_every_size(arguments: argparse.Namespace) -> None:
    data, cells = "data.csv --target y", {}
    for size in arguments.sizes:
        jobs = {
            "inspect": "inspect data.csv",
            "select": f"select {data} --out model",
            "select, isrf": f"select {data} --method isrf",
            "predict, up to 100 spectra": "predict model new.csv",
            "compare full,isrf,cars, once": f"compare {data} --methods full,isrf,cars --repeats 1",
            "design, 4 bands": f"design {data} --bands 4 --width {int(size.split('x')[1]) // 50}",
        }
        with tempfile.TemporaryDirectory() as folder:
            write_tables(size, folder)
            for name, job in jobs.items():
                cells.setdefault(name, [name]).append(run(job, folder, arguments.limit)[1])
    title = "Commands, nested and with their reports"
    print_table(title, ["Command", *arguments.sizes], list(cells.values()))


def scaling(arguments: argparse.Namespace) -> None:
    rows, first = [], None
    for size in ("1000x1000", "10000x1000", "1000x10000"):
        with tempfile.TemporaryDirectory() as folder:
            write_tables(size, folder)
            seconds, cell = run("select data.csv --target y", folder)
        first = first or seconds
        rows.append([size, cell, f"{seconds / first:.1f}x"])
    title = "Default select, at ten times the rows or the columns"
    print_table(title, ["Size", "Time, peak memory", "Time over the first"], rows)


def on_public_data(arguments: argparse.Namespace) -> None:
    sets = shlex.quote(str(Path(os.environ["WAVESIFT_DATA"]).resolve() / "spectra"))
    corn = f"{sets}/corn_m5.csv --target moisture --split-column set"
    fermentation = f"{sets}/fermentation_mir.csv --target glucose"
    paper = f"compare {corn} --methods full,ga-pls,random-frog,irf,ivissa,isrf --repeats 50"
    jobs = {
        "`--help`": "--help",
        "`select` on corn": f"select {corn}",
        "`select --method isrf` on corn": f"select {corn} --method isrf",
        "`select --method mc-ga` on fermentation": f"select {fermentation} --method mc-ga",
    }
    with tempfile.TemporaryDirectory() as folder:
        rows = [[name, min(run(job, folder) for _ in range(2))[1]] for name, job in jobs.items()]
        first = run(f"select {corn}", folder, NUMBA_CACHE_DIR=folder)[1]
        (one, one_cell), (two, two_cell) = (run(f"{paper} --jobs {n}", folder) for n in (1, 2))
    rows.append(["`select` on corn, with nothing compiled yet", first])
    rows.append(["The ISRF paper's corn table, one thread", one_cell])
    rows.append([f"The same on two threads: {one / two:.2f}x", two_cell])
    print_table("Commands on public data", ["Command", "Time, peak memory"], rows)
