"""The PLS kernel on its own: against the peer, the machine's peak rate, and scikit-learn."""

import argparse
import time

import numpy as np
import peers
from harness import corn, duration, fastest, print_table, spectra
from sklearn.cross_decomposition import PLSRegression

import wavesift as ws

SHAPES = [
    ("direct", "64x700", 20),
    ("direct", "1000x1000", 300),
    ("kernel", "64x1400", 700),
    ("kernel", "200x20000", 10000),
    ("gram", "10000x500", 50),
]


def random_masks(count: int, p: int, size: int) -> np.ndarray:
    return np.random.default_rng(0).permuted(np.tile(np.arange(p) < size, (count, 1)), axis=1)


def seconds_per_subset(scorer: ws.PLSScorer, masks: np.ndarray) -> float:
    """Sums of squares are never cached."""
    return fastest(lambda: scorer.sums_of_squares(masks), 1.0)[0] / len(masks)


def one_cross_validation(size: int) -> tuple[float, float]:
    """Our seconds and the peer's. Corn is doubled, so that 700 columns are a new subset too."""
    X, y = corn()
    wide, masks = np.hstack([X, X + 1e-4 * np.roll(X, 1, axis=1)]), random_masks(100, 1400, size)
    subset = np.ascontiguousarray(wide[:, masks[0]])
    theirs = fastest(lambda: peers.cross_validate(subset, y))[0]
    return seconds_per_subset(ws.PLSScorer(wide, y), masks), theirs


def rates(arguments: argparse.Namespace) -> None:
    square = np.random.default_rng(0).random((1000, 1000))
    peak, rows = 2e9 / fastest(lambda: square @ square)[0], []
    for form, size, q in SHAPES:
        X, y = spectra(size)
        n, scorer = len(y), ws.PLSScorer(X, y, form=form, tolerance=1e-6)
        seconds = seconds_per_subset(scorer, random_masks(20, X.shape[1], q))
        useful = {"direct": 200 * n * q, "kernel": n * n * (q + 100), "gram": 200 * q * q}[form]
        rate = useful / seconds
        shape, share = f"{n:,} x {q:,}", f"{rate / peak:.0%}"
        rows.append([form, shape, duration(seconds), f"{rate / 1e9:.0f}", share])
    title = f"Kernels, against NumPy's matrix product at {peak / 1e9:.0f} GFLOP/s"
    print_table(title, ["Form", "Subset", "One CV", "Useful GFLOP/s", "Share"], rows)


def lactate_ga(arguments: argparse.Namespace) -> None:
    data = ws.simulate_lactate()
    X, y = data.values[:39, :3151], data.samples["simulated lactate"].to_numpy()[:39]
    folds, masks = ws.MonteCarloCV(100).folds(y), random_masks(50, 3151, 1575)
    ours = seconds_per_subset(ws.PLSScorer(X, y, 5, folds, tolerance=1e-6), masks)

    def with_scikit_learn() -> None:
        subset = X[:, masks[0]]
        for train, _ in folds:
            PLSRegression(5, scale=False).fit(subset[train], y[train]).predict(subset)

    theirs = fastest(with_scikit_learn)[0]
    rows = [["One fitness: 100 resamples, 5 components", duration(ours), f"{theirs / ours:,.0f}x"]]
    for preset in ("fast", "paper"):
        start = time.perf_counter()
        ws.MonteCarloGA(preset, random_state=0, n_jobs=-1).fit(X, y)
        rows.append([f"Preset {preset}, on all cores", duration(time.perf_counter() - start), "-"])
    title = "The lactate paper's GA at 39 x 3,151"
    print_table(title, ["Job", "Time", "Against scikit-learn"], rows)
