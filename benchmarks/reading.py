"""Time and memory of `read_spectra` beside `pandas.read_csv`, each in a process of its own.

Run: python benchmarks/reading.py [--rows 10000] [--columns 2000]   (Linux or macOS)
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

_MEASURE = """
import json, resource, sys, time
from {module} import {function} as read
wall, cpu = time.perf_counter(), time.process_time()
read(sys.argv[1])
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
peak *= 1 if sys.platform == "darwin" else 1024
print(json.dumps([time.perf_counter() - wall, time.process_time() - cpu, peak]))
"""
_READERS = (("pandas", "read_csv"), ("wavesift.io.spectra", "read_spectra"))


def write_table(path: Path, rows: int, columns: int, digits: int) -> None:
    rng = np.random.default_rng(0)
    line = ",".join([f"%.{digits}g"] * (columns + 1))
    with path.open("w") as file:
        file.write("sample,glucose," + ",".join(str(1000 + j) for j in range(columns)) + "\n")
        for row in range(rows):
            file.write(f"s{row}," + line % tuple(rng.random(columns + 1).tolist()) + "\n")


def measure(path: Path, module: str, function: str) -> list[float]:
    code = _MEASURE.format(module=module, function=function)
    done = subprocess.run([sys.executable, "-c", code, path], check=True, capture_output=True)
    return json.loads(done.stdout)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000)
    parser.add_argument("--columns", type=int, default=2_000)
    parser.add_argument("--repeats", type=int, default=9)
    options = parser.parse_args()
    array_bytes = 8 * options.rows * options.columns
    print(f"{options.rows} x {options.columns}; medians of {options.repeats} runs")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "spectra.csv")
        for digits in (6, 17):
            write_table(path, options.rows, options.columns, digits)
            os.sync()
            runs = [[measure(path, *reader) for reader in _READERS] for _ in range(options.repeats)]
            theirs, ours = np.median(runs, axis=0)
            print(
                f"{digits} digits: {ours[0]:.2f} s against pandas' {theirs[0]:.2f} s "
                f"({ours[0] / theirs[0]:.2f}x; in CPU time {ours[1] / theirs[1]:.2f}x); "
                f"the process peaks at {ours[2] / array_bytes:.1f}x the array "
                f"(pandas {theirs[2] / array_bytes:.1f}x)"
            )


if __name__ == "__main__":
    main()
