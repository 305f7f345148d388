"""Resampling and the wavelet cleaning of Lu et al. (2020)."""

from collections.abc import Callable
from fractions import Fraction
from types import ModuleType

import numpy as np
from numpy.typing import ArrayLike
from scipy.signal import resample_poly

from wavesift.errors import InputError
from wavesift.lazy import require

PAPER_RATE = 200.0
_WAVELET = "bior3.5"


def checked_signal(signal: ArrayLike) -> np.ndarray:
    """One channel as floats."""
    try:
        values = np.asarray(signal, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"The pulse signal must hold numbers only ({error}).") from error
    if values.ndim == 2 and 1 in values.shape:
        values = values.ravel()
    if values.ndim != 1:
        raise InputError(f"The pulse signal has the shape {values.shape}. Pass one channel.")
    return values


def check_rate(rate: float) -> None:
    """Refuse a sampling rate that is no positive number."""
    if not 0 < rate < np.inf:
        raise InputError(f"The sampling rate is {rate}. Give it in Hz, as a positive number.")


def runs(mask: np.ndarray) -> np.ndarray:
    """The start and stop of each run of True, one run a row."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def bridge(signal: np.ndarray, gaps: np.ndarray) -> np.ndarray:
    """The signal with a straight line across each gap, so that filters can run over it."""
    if not len(gaps):
        return signal
    ends = np.unique(gaps - [1, 0])
    ends = ends[(ends >= 0) & (ends < len(signal))]
    if not len(ends):
        return np.zeros_like(signal)
    filled = signal.copy()
    block = 1 << 20  # bounds the memory that a long gap takes
    edges = np.zeros(len(signal) + 1, dtype=np.int8)
    edges[gaps[:, 0]], edges[gaps[:, 1]] = 1, -1
    inside = np.cumsum(edges[:-1], dtype=np.int8)
    for start in range(0, len(signal), block):
        missing = start + np.flatnonzero(inside[start : start + block])
        filled[missing] = np.interp(missing, ends, signal[ends])
    return filled


def resample(signal: ArrayLike, rate: float, new_rate: float = PAPER_RATE) -> np.ndarray:
    """Change the sampling rate, with an anti-aliasing filter.

    Parameters
    ----------
    signal : array_like
        The samples. Gaps of NaN stay gaps and do not spread.
    rate, new_rate : float
        The present rate and the wanted one, in Hz. The paper works at 200 Hz.

    Returns
    -------
    ndarray
        The samples at `new_rate`, the first one still at 0 s.
    """
    values = checked_signal(signal)
    check_rate(rate)
    check_rate(new_rate)
    if rate == new_rate or not len(values):
        return values.copy()
    gaps = runs(~np.isfinite(values))
    ratio = Fraction(max(new_rate / rate, 1e-3)).limit_denominator(1000)
    filled = bridge(values, gaps)
    up, down = ratio.numerator, ratio.denominator
    # A sensor's offset can dwarf its pulse, so the filter's ripple must be far below the usual.
    out = resample_poly(filled, up, down, window=("kaiser", 12.0), padtype="edge")
    reached = rate * up / down
    if abs(reached / new_rate - 1) > 1e-12:
        places = np.arange(np.ceil(len(values) * new_rate / rate)) * (reached / new_rate)
        out = np.interp(places, np.arange(len(out)), out)
    for start, stop in np.ceil(gaps * (new_rate / rate)).astype(int):
        out[min(start, stop - 1) : stop] = np.nan
    return out


def denoise(signal: ArrayLike, levels: int = 4) -> np.ndarray:
    """Remove fast noise by soft thresholding of bior3.5 wavelet details.

    The paper names no threshold. This is the universal one, ``sigma * sqrt(2 ln n)``, with
    ``sigma`` from the median size of the finest details.

    Parameters
    ----------
    signal : array_like
        The samples, at 200 Hz. Gaps of NaN stay gaps.
    levels : int
        How many levels of details are thresholded.

    Returns
    -------
    ndarray
        The signal without the noise.
    """

    def shrink(parts: list[np.ndarray], known: np.ndarray) -> list[np.ndarray]:
        moving = known[1:] & known[:-1]
        finest = parts[-1][np.interp(np.linspace(0, 1, len(parts[-1])), _unit(moving), moving) == 1]
        sigma = np.median(np.abs(finest)) / 0.6745 if len(finest) else 0.0
        limit = sigma * np.sqrt(2 * np.log(known.sum()))
        return [parts[0], *(part - np.clip(part, -limit, limit) for part in parts[1:])]

    return _edit_wavelets(signal, levels, shrink)


def remove_baseline(signal: ArrayLike, levels: int = 8) -> np.ndarray:
    """Remove drift by dropping the deepest bior3.5 wavelet approximation.

    Parameters
    ----------
    signal : array_like
        The samples, at 200 Hz, where eight levels remove what is slower than about 0.4 Hz.
        At a higher rate they would remove the pulse too, so `resample` first.
    levels : int
        The depth of the decomposition.

    Returns
    -------
    ndarray
        The signal without the drift. Gaps of NaN stay gaps.
    """
    return _edit_wavelets(signal, levels, lambda parts, _: [np.zeros_like(parts[0]), *parts[1:]])


def wavelet_clean(signal: ArrayLike, rate: float) -> np.ndarray:
    """The paper's whole cleaning: `resample`, `denoise` and `remove_baseline`.

    Parameters
    ----------
    signal : array_like
        A whole recording. Clean first and cut afterwards: short epochs are mostly edge.
    rate : float
        Its sampling rate in Hz.

    Returns
    -------
    ndarray
        The cleaned signal, at 200 Hz.
    """
    return remove_baseline(denoise(resample(signal, rate)))


def _unit(values: np.ndarray) -> np.ndarray:
    return np.linspace(0, 1, len(values))


def _edit_wavelets(
    signal: ArrayLike, levels: int, edit: Callable[[list[np.ndarray], np.ndarray], list[np.ndarray]]
) -> np.ndarray:
    pywt: ModuleType = require("pywt", "ppg", "Wavelet cleaning")
    values = checked_signal(signal)
    known = np.isfinite(values)
    if known.sum() < 2:
        return np.full(len(values), np.nan)
    shortfall = max(0, pywt.Wavelet(_WAVELET).dec_len * 2**levels - len(values))
    padded = np.pad(bridge(values, runs(~known)), (0, shortfall), mode="symmetric")
    parts = edit(pywt.wavedec(padded, _WAVELET, level=levels), np.pad(known, (0, shortfall)))
    out = pywt.waverec(parts, _WAVELET)[: len(values)]
    out[~known] = np.nan
    return out
