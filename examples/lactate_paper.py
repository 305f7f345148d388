"""Rerun the study of Mamouei et al. (Sci. Rep. 10, 16905, 2020): its nine models, side by side.

    python examples/lactate_paper.py [--fermentation] [--preset paper] [--repeats 1] [--out DIR]

The paper's spectra are not public, so this runs on simulated ones of the same design, or on real
spectra of a fermentation. With --out, the report holds the paper's figures.
"""

import argparse
from pathlib import Path

import numpy as np

import wavesift as ws
from wavesift.spectra.examples import LACTATE_BANDS

MODELS = {
    "Full spectrum": "full",
    "beta": "coefficients",
    "UVE": "uve",
    "iPLS20": "ipls:n_intervals=20:refine=true",
    "iPLS40": "ipls:n_intervals=40:refine=true",
    "FS-iPLS20": "forward-ipls:n_intervals=20",
    "FS-iPLS40": "forward-ipls:n_intervals=40",
    "MWPLS": "mwpls",
    "GA": "mc-ga",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--fermentation", action="store_true")
    parser.add_argument("--preset", default="fast", choices=["fast", "paper"])
    parser.add_argument("--repeats", type=int, default=1)
    parser.add_argument("--out", type=Path)
    arguments = parser.parse_args()
    data = ws.load_fermentation() if arguments.fermentation else ws.simulate_lactate()
    result = ws.compare(
        data,
        data.samples.columns[1],
        list(MODELS.values()),
        {"preset": arguments.preset},
        repeats=arguments.repeats,
        split="y-block",
        test_size=8 / 47,
        mccv=10_000,
        rule="elbow",
    )
    planted = np.any(
        [abs(data.axis - centre) <= width for centre, width, _ in LACTATE_BANDS], axis=0
    )
    print(*data.notes, "", sep="\n")
    print("| Model | nVAR | nLV | RMSECV (Monte Carlo) | RMSEP | Test R2 | In planted bands |")
    print("|---" * 7 + "|")
    for label, method in MODELS.items():
        entry = result.entries[method]
        mean, inside = entry.runs.mean(), entry.masks[:, planted].sum() / entry.masks.sum()
        print(
            f"| {label} | {mean['n_selected']:.0f} | {mean['n_components']:.0f} | "
            f"{mean['rmsecv']:.3f} | {mean['rmsep']:.3f} | {mean['test_r2']:.4f} | "
            + ("- |" if arguments.fermentation else f"{inside:.0%} |")
        )
    if arguments.out:
        ws.save_result(result, arguments.out)


if __name__ == "__main__":
    main()
