"""Rerun the ISRF paper (Sun et al., 2020), and print our tables beside the published ones.

    python examples/isrf_paper.py FOLDER [--repeats 50] [--sets soy,corn_m5,wheat] [--out DIR]

FOLDER holds soy.csv, corn_m5.csv and wheat.csv, each with a `set` column. It defaults to
$WAVESIFT_DATA/spectra. With --out, each set's report holds the paper's figures.
"""

import argparse
import os
import time
from pathlib import Path

import numpy as np

import wavesift as ws

#: The target and the paper's cap on components.
SETS = {"soy": ("moisture", 4), "corn_m5": ("moisture", 10), "wheat": ("protein", 10)}
#: Table 1: random frog's mean RMSECV for an initial size of 2, 10, 30 and 50.
TABLE_1 = {
    "soy": (0.7296, 0.7295, 0.7297, 0.7298),
    "corn_m5": (0.00028, 0.00028, 0.00028, 0.00028),
    "wheat": (0.3073, 0.3075, 0.3077, 0.3074),
}
#: Tables 2-4: mean nVAR and nLV, then the mean and SD of RMSECV and of RMSEP.
TABLES = {
    "soy": {
        "full": (175, 4, 0.8702, 0, 1.1090, 0),
        "ga-pls": (16.04, 2.12, 0.7289, 0.0054, 0.9843, 0.0233),
        "random-frog": (18.78, 2.00, 0.7298, 0.0013, 0.9834, 0.0087),
        "irf": (23.12, 2.36, 0.7403, 0.0047, 0.9643, 0.0078),
        "ivissa": (25.40, 2.00, 0.7273, 0.0014, 1.0354, 0.0012),
        "isrf": (6.12, 2.92, 0.7224, 0.0066, 1.0151, 0.0360),
    },
    "corn_m5": {
        "full": (700, 10, 0.0187, 0, 0.0192, 0),
        "ga-pls": (5.36, 5.86, 0.00031, 0.00001, 0.01010, 0.04240),
        "random-frog": (6.84, 6.70, 0.00028, 0.00001, 0.00037, 0.00003),
        "irf": (42.36, 10.00, 0.00250, 0.00012, 0.00210, 0.00036),
        "ivissa": (16.60, 9.86, 0.00040, 0.00017, 0.00038, 0.00014),
        "isrf": (9.68, 9.04, 0.00030, 0.00000, 0.00037, 0.00002),
    },
    "wheat": {
        "full": (175, 10, 0.6007, 0, 0.2585, 0),
        "ga-pls": (17.78, 9.16, 0.3079, 0.0049, 0.2658, 0.0369),
        "random-frog": (16.82, 8.16, 0.3074, 0.0029, 0.2195, 0.0286),
        "irf": (28.06, 8.58, 0.2969, 0.0098, 0.2472, 0.0089),
        "ivissa": (19.20, 8.80, 0.3136, 0.0165, 0.2182, 0.0385),
        "isrf": (14.42, 8.12, 0.3046, 0.0131, 0.2176, 0.0426),
    },
}
#: The intervals that the paper read from its run maps, with their components, RMSEC and RMSEP.
REFITS = {
    "soy": ("2000:2024,2072:2104", 5, 0.6662, 0.8831),
    "corn_m5": ("1896:1912,2106:2114", 11, 0.00025, 0.00038),
    "wheat": ("1164:1308", 9, 0.2654, 0.1757),
}


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |")


def pair(ours: float, theirs: float) -> str:
    return f"{ours:.{4 if ours > 0.01 else 5}f} ({theirs:g})"


def initial_sizes(name: str, data: ws.Spectra, options: dict, repeats: int) -> None:
    methods = [f"random-frog:initial_size={size}" for size in (2, 10, 30, 50)]
    entries = ws.compare(data, SETS[name][0], methods, repeats=repeats, **options).entries
    means = [entry.runs["rmsecv"].mean() for entry in entries.values()]
    print("\nTable 1, RMSECV at an initial size of 2, 10, 30, 50:")
    row(name, *map(pair, means, TABLE_1[name]))


def methods_table(
    name: str, data: ws.Spectra, options: dict, repeats: int, out: Path | None
) -> None:
    start = time.perf_counter()
    result = ws.compare(data, SETS[name][0], list(TABLES[name]), repeats=repeats, **options)
    print(f"\n{name}: ours (published), {repeats} repeats in {time.perf_counter() - start:.0f} s\n")
    row("Method", "nVAR", "nLV", "RMSECV", "RMSEP", "RMSEP's limit")
    row(*["---"] * 6)
    for method, (size, components, rmsecv, _, rmsep, spread) in TABLES[name].items():
        ours = result.entries[method].runs.mean()
        limit = rmsep + max(2 * spread, 0.1 * rmsep)
        row(
            method,
            f"{ours['n_selected']:.1f} ({size:g})",
            f"{ours['n_components']:.1f} ({components:g})",
            pair(ours["rmsecv"], rmsecv),
            pair(ours["rmsep"], rmsep),
            f"{np.round(limit, 5):.4g}" + (" EXCEEDED" if ours["rmsep"] > limit else ""),
        )
    if out:
        ws.save_result(result, out / name)


def refit(name: str, data: ws.Spectra) -> None:
    ranges, count, rmsec, rmsep = REFITS[name]
    options = {"split_column": "set", "range": ranges, "components": count}
    ours = ws.select(data, SETS[name][0], "full", **options).to_dict()
    print("\nThe paper's final intervals, with components, RMSEC and RMSEP:")
    row(name, ranges, count, pair(ours["rmsec"], rmsec), pair(ours["rmsep"], rmsep))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    default = Path(os.environ.get("WAVESIFT_DATA", ".")) / "spectra"
    parser.add_argument("folder", nargs="?", type=Path, default=default)
    parser.add_argument("--repeats", type=int, default=50)
    parser.add_argument("--sets", default=",".join(SETS))
    parser.add_argument("--out", type=Path)
    arguments = parser.parse_args()
    for name in arguments.sets.split(","):
        data = ws.read_spectra(arguments.folder / f"{name}.csv", unit="nm")
        options = {"split_column": "set", "max_components": SETS[name][1]}
        methods_table(name, data, options, arguments.repeats, arguments.out)
        initial_sizes(name, data, options, arguments.repeats)
        refit(name, data)


if __name__ == "__main__":
    main()
