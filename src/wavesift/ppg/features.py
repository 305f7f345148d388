"""The 26 pulse features of Lu et al. (2020)."""

from collections.abc import Iterable
from functools import cache

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from wavesift.engine.jit import lean_kernel
from wavesift.errors import InputError

FEATURES = (
    *("Mean_HR", "Mean_VP", "Mean_PV", "Mean_NNI", "Mean_VVI"),
    *("RMSSD", "SDNN", "SDSD", "Range_NN", "NN50", "pNN50", "NN20", "pNN20", "CVSD", "CVNNI"),
    *("LF", "HF", "LF_HF", "Total_Power", "nLFP", "nHFP"),
    *("SD1", "SD2", "SD12", "CSI", "CVI"),
)
SHAPE_FEATURES = ("Mean_VP", "Mean_PV", "Mean_VVI")
INTERVAL_FEATURES = tuple(name for name in FEATURES if name not in SHAPE_FEATURES)

_BANDS = ((0.003, 0.04), (0.04, 0.15), (0.15, 0.4))  # VLF, LF and HF, in Hz
_GRID_RATE = 4.0
_SEGMENT = 256
_TRANSFORM = 4096
_LONGEST_MS = 600_000


def interval_features(intervals_ms: ArrayLike) -> dict[str, float]:
    """The 23 features that need only the intervals between beats.

    Parameters
    ----------
    intervals_ms : array_like
        Successive beat-to-beat intervals, in milliseconds.

    Returns
    -------
    dict
        Values by the paper's feature names, with NaN where a feature is undefined.

    Examples
    --------
    >>> interval_features([800, 860, 830, 790])["Mean_NNI"]
    820.0
    """
    return {name: float(column[0]) for name, column in _columns([intervals_ms]).items()}


def interval_feature_table(epochs: Iterable[ArrayLike]) -> pd.DataFrame:
    """The features of `interval_features` for many epochs at once, which is far faster.

    Parameters
    ----------
    epochs : iterable of array_like
        Each epoch's intervals, in milliseconds. Their lengths may differ.

    Returns
    -------
    DataFrame
        A row per epoch and a column per feature.
    """
    return pd.DataFrame(_columns(epochs))


def _columns(epochs: Iterable[ArrayLike]) -> dict[str, np.ndarray]:
    rows = [np.asarray(epoch, dtype=float) for epoch in epochs]
    if any(row.ndim != 1 for row in rows):
        raise InputError(
            "An epoch's intervals must be one flat sequence. Pass one epoch to "
            "interval_features, or a list of epochs to interval_feature_table."
        )
    counts = np.array([len(row) for row in rows], dtype=np.int64)
    values = np.concatenate([np.empty(0), *rows])
    bad = values[~((values > 0) & (values < _LONGEST_MS))]
    if bad.size:
        raise InputError(
            f"Found the interval {bad[0]:g}. Give intervals in milliseconds, "
            f"above 0 and below {_LONGEST_MS}."
        )
    if values.size and values.max() < 10:
        raise InputError("The intervals seem to be in seconds. Give them in milliseconds.")
    with np.errstate(divide="ignore", invalid="ignore"):
        found = _time_domain(values, counts) | _frequency_domain(values, counts)
    return {n: np.where(np.isfinite(found[n]), found[n], np.nan) for n in INTERVAL_FEATURES}


def _time_domain(values: np.ndarray, counts: np.ndarray) -> dict[str, np.ndarray]:
    size = len(counts)
    owner = np.repeat(np.arange(size), counts)
    within = owner[1:] == owner[:-1]
    steps, step_owner = np.diff(values)[within], owner[1:][within]
    n_steps = np.where(counts > 1, counts - 1, np.nan)

    mean = np.bincount(owner, values, size) / counts
    variance = np.bincount(owner, (values - mean[owner]) ** 2, size) / n_steps
    mean_step = np.bincount(step_owner, steps, size) / n_steps
    step_squares = np.bincount(step_owner, (steps - mean_step[step_owner]) ** 2, size)
    rmssd = np.sqrt(np.bincount(step_owner, steps**2, size) / n_steps)
    sd1 = np.sqrt(step_squares / (n_steps - 1) / 2)
    sd2 = np.sqrt(2 * variance - sd1**2)
    longest, shortest = np.full(size, -np.inf), np.full(size, np.inf)
    np.maximum.at(longest, owner, values)
    np.minimum.at(shortest, owner, values)
    found = {
        "Mean_HR": np.bincount(owner, 60_000 / values, size) / counts,
        "Mean_NNI": mean,
        "RMSSD": rmssd,
        "SDNN": np.sqrt(variance),
        "SDSD": np.sqrt(step_squares / n_steps),
        "Range_NN": longest - shortest,
        "CVSD": rmssd / mean,
        "CVNNI": np.sqrt(variance) / mean,
        "SD1": sd1,
        "SD2": sd2,
        "SD12": sd2 / sd1,
        "CSI": sd2 / sd1,
        "CVI": np.log10(16 * sd1 * sd2),
    }
    for limit in (50, 20):
        above = np.bincount(step_owner, np.abs(steps) > limit, size)
        found[f"NN{limit}"] = np.where(counts > 1, above, np.nan)
        found[f"pNN{limit}"] = 100 * above / n_steps
    return found


def _frequency_domain(values: np.ndarray, counts: np.ndarray) -> dict[str, np.ndarray]:
    owner = np.repeat(np.arange(len(counts)), counts)
    longest = np.bincount(owner, values, 1).max() / 1000
    lags = np.zeros((len(counts), min(_SEGMENT, int(longest * _GRID_RATE) + 2)))
    grid = np.empty(int(longest * _GRID_RATE) + 2)
    _autocovariances(values, counts, grid, np.empty(_SEGMENT), lags)
    very_low, low, high = _band_weights()[:, : lags.shape[1]] @ lags.T
    return {
        "LF": low,
        "HF": high,
        "LF_HF": low / high,
        "Total_Power": very_low + low + high,
        "nLFP": 100 * low / (low + high),
        "nHFP": 100 * high / (low + high),
    }


@cache
def _band_weights() -> np.ndarray:
    """Weights that turn an autocovariance into the trapezoid sum of its spectrum over each band.

    A periodogram is the cosine transform of the autocovariance, so no epoch needs an FFT.
    """
    frequencies = np.fft.rfftfreq(_TRANSFORM, 1 / _GRID_RATE)
    lags = np.arange(_SEGMENT)
    weights = []
    for low, high in _BANDS:
        band = frequencies[(frequencies >= low) & (frequencies < high)]
        cosines = np.cos(2 * np.pi * np.outer(lags / _GRID_RATE, band))
        weights.append(np.trapezoid(cosines, band) * np.where(lags, 4, 2) / _GRID_RATE)
    return np.array(weights)


@lean_kernel
def _autocovariances(
    values: np.ndarray, counts: np.ndarray, grid: np.ndarray, piece: np.ndarray, out: np.ndarray
) -> None:
    """Put each epoch on an even grid and average the autocovariances of its Welch segments."""
    stop = 0
    for row in range(len(counts)):
        start, stop = stop, stop + counts[row]
        n, elapsed, before = 0, 0.0, 0.0
        for i in range(start + 1, stop):
            elapsed += values[i]
            after = (values[start] + elapsed) / 1000 - values[start] / 1000
            while n / _GRID_RATE < after:
                share = (n / _GRID_RATE - before) / (after - before)
                grid[n] = values[i - 1] - values[start] + share * (values[i] - values[i - 1])
                n += 1
            before = after
        if n < 2:
            out[row, 0] = np.nan
            continue
        width = n if n < _SEGMENT else _SEGMENT
        hop = width - width // 2
        n_pieces = (n - width) // hop + 1
        for first in range(0, n_pieces * hop, hop):
            mean, norm = 0.0, 0.0
            for i in range(width):
                mean += grid[first + i] / width
            for i in range(width):
                hann = 0.5 - 0.5 * np.cos(2 * np.pi * i / width)
                piece[i] = hann * (grid[first + i] - mean)
                norm += hann * hann * n_pieces
            for lag in range(width):
                total = 0.0
                for i in range(width - lag):
                    total += piece[i] * piece[i + lag]
                out[row, lag] += total / norm
