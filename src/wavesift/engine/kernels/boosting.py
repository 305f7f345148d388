"""Two-class gradient boosting on binned columns, carrying its test rows down the trees.

Sums are in double precision and all else in single, as in XGBoost, so that near ties between
splits fall the same way.
"""

from typing import Any

import numpy as np

from wavesift.engine.jit import kernel, routine

_ONE = np.float32(1)


@routine
def _fill(histogram: np.ndarray, rows: np.ndarray, bins: np.ndarray, slopes: np.ndarray) -> None:
    """Sum gradient and curvature, held as one complex number, by column and bin."""
    for j in range(histogram.shape[0]):
        for b in range(histogram.shape[1]):
            histogram[j, b] = 0
    for row in rows:
        slope = slopes[row]
        for j in range(bins.shape[1]):
            histogram[j, bins[row, j]] += slope


@routine
def _subtract(whole: np.ndarray, part: np.ndarray) -> None:
    for j in range(whole.shape[0]):
        for b in range(whole.shape[1]):
            whole[j, b] -= part[j, b]


@routine
def _gain(gradient: float, curvature: float, penalty: float) -> np.float32:
    return np.float32(gradient * gradient) / np.float32(curvature + penalty)


@routine
def _best_split(
    histogram: np.ndarray, total: complex, penalty: float, least_weight: float, scratch: Any
) -> tuple[int, int, complex]:
    """The column (-1 for none), the last bin on the left, and the sums on the left."""
    gradients, curvatures, gains = scratch
    unsplit, most = _gain(total.real, total.imag, penalty), np.float32(1e-6)
    column, cut, sums = -1, 0, 0j
    for j in range(histogram.shape[0]):
        left, better = 0j, False
        for b in range(len(gains)):
            left += histogram[j, b]
            gradients[b], curvatures[b] = left.real, left.imag
        for b in range(len(gains)):  # free of branches, so that it vectorises
            g, h = gradients[b], curvatures[b]
            gain = _gain(g, h, penalty) + _gain(total.real - g, total.imag - h, penalty) - unsplit
            gain = gain if (h >= least_weight) & (total.imag - h >= least_weight) else -_ONE
            gains[b] = gain
            better |= bool(gain > most)
        if better:
            for b in range(len(gains)):
                if gains[b] > most:
                    most, column, cut = gains[b], j, b
            sums = complex(gradients[cut], curvatures[cut])
    return column, cut, sums


@routine
def _partition(rows: np.ndarray, bins: np.ndarray, j: int, cut: int) -> int:
    n_left = 0
    for i in range(len(rows)):
        row = rows[i]
        rows[i], rows[n_left] = rows[n_left], row
        n_left += bins[row, j] <= cut
    return n_left


@routine
def _grow(
    bins: np.ndarray, slopes: np.ndarray, margins: np.ndarray, work: Any, settings: Any
) -> None:
    """Add one tree to the margins. A node's histogram sits at its place on the stack."""
    rows, tests, histograms, stack, totals, scratch = work
    max_depth, rate, penalty, least_weight = settings
    _fill(histograms[0], rows, bins, slopes)
    stack[0], totals[0], top = (0, len(rows), 0, len(tests), 0), histograms[0, 0].sum(), 0
    while top >= 0:
        start, stop, first, last, depth = stack[top]
        total, j, cut, left = totals[top], -1, 0, 0j
        if depth < max_depth and total.imag >= 2 * least_weight:
            j, cut, left = _best_split(histograms[top], total, penalty, least_weight, scratch)
        if j < 0:
            step = np.float32(-total.real / (total.imag + penalty)) * np.float32(rate)
            for members in (rows[start:stop], tests[first:last]):
                for row in members:
                    margins[row] += step if total.imag >= least_weight else np.float32(0)
            top -= 1
            continue
        middle = start + _partition(rows[start:stop], bins, j, cut)
        between = first + _partition(tests[first:last], bins, j, cut)
        at_left, at_right = (top + 1, top) if middle - start < stop - middle else (top, top + 1)
        stack[at_left], totals[at_left] = (start, middle, first, between, depth + 1), left
        stack[at_right], totals[at_right] = (middle, stop, between, last, depth + 1), total - left
        top += 1
        if depth + 1 < max_depth:  # sum the smaller child; the larger is what remains
            _fill(histograms[top], rows[stack[top, 0] : stack[top, 1]], bins, slopes)
            _subtract(histograms[top - 1], histograms[top])


@kernel
def boosted_margins(
    bins: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    start: float,
    n_trees: int,
    settings: tuple[int, float, float, float],
) -> np.ndarray:
    """The log odds of class 1 for each test row.

    `bins` holds the training rows, then the test rows. `y` and `weights` are float32. `settings`
    is the depth, the learning rate, the L2 penalty and the least curvature in a leaf.
    """
    (n_rows, q), n, slots = bins.shape, len(y), settings[0] + 2
    margins, slopes = np.full(n_rows, start, np.float32), np.empty(n, np.complex128)
    everyone = np.arange(n_rows).astype(np.uint32)
    n_bins = np.int64(bins.max()) + 1
    histograms = np.empty((slots, q, n_bins), np.complex128)
    scratch = (np.empty(n_bins), np.empty(n_bins), np.empty(n_bins, np.float32))
    stack, totals = np.empty((slots, 5), np.int64), np.empty(slots, np.complex128)
    work = (everyone[:n], everyone[n:], histograms, stack, totals, scratch)
    for _ in range(n_trees):
        for row in range(n):
            p = _ONE / (np.exp(-margins[row]) + _ONE)
            curvature = max(p * (_ONE - p), np.float32(1e-16))
            slopes[row] = complex((p - y[row]) * weights[row], curvature * weights[row])
        _grow(bins, slopes, margins, work, settings)
    return margins[n:]
