"""The cleaning steps of Lu et al. (2020), and the band-pass that stands in for them by default."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy.signal import sosfiltfilt

from wavesift.lazy import require
from wavesift.ppg.detector.slope import pulse_filter
from wavesift.ppg.samples import (
    PAPER_RATE,
    bridge,
    check_rate,
    checked_signal,
    dead_spans,
    resample_around,
)

_WAVELET = "bior3.5"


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
        finest = parts[-1][: len(known[::2])][known[::2]]
        sigma = np.median(np.abs(finest)) / 0.6745 if len(finest) else 0.0
        limit = sigma * np.sqrt(2 * np.log(known.sum()))
        for part in parts[1:]:
            part -= np.clip(part, -limit, limit)
        return parts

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
        The cleaned signal at 200 Hz, with NaN in gaps and flat stretches.
    """
    return remove_baseline(denoise(_at_paper_rate(signal, rate)))


def band_pass(signal: ArrayLike, rate: float) -> np.ndarray:
    """Keep 0.5 to 8 Hz, without delay. This is the wave that `find_beats` looks at.

    Parameters
    ----------
    signal : array_like
        The samples.
    rate : float
        Their sampling rate in Hz.

    Returns
    -------
    ndarray
        The cleaned signal at 200 Hz, with NaN in gaps and flat stretches.
    """
    values = _at_paper_rate(signal, rate)
    if len(values) < 2:
        return values
    reach = min(len(values) - 1, round(2 * PAPER_RATE))
    wave = sosfiltfilt(pulse_filter(PAPER_RATE), bridge(values), padtype="even", padlen=reach)
    return np.where(np.isnan(values), np.nan, wave)


def _at_paper_rate(signal: ArrayLike, rate: float) -> np.ndarray:
    values = checked_signal(signal)
    check_rate(rate)
    return resample_around(values, rate, PAPER_RATE, dead_spans(values, rate))


def _edit_wavelets(
    signal: ArrayLike, levels: int, edit: Callable[[list[np.ndarray], np.ndarray], list[np.ndarray]]
) -> np.ndarray:
    pywt = require("pywt", "ppg", "Wavelet cleaning")
    values = checked_signal(signal).astype(float, copy=False)
    known = np.isfinite(values)
    if known.sum() < 2:
        return np.full(len(values), np.nan)
    shortfall = max(0, pywt.Wavelet(_WAVELET).dec_len * 2**levels - len(values))
    values = np.pad(bridge(values), (0, shortfall), mode="symmetric")
    parts = edit(pywt.wavedec(values, _WAVELET, level=levels), known)
    del values
    out = pywt.waverec(parts, _WAVELET)[: len(known)]
    out[~known] = np.nan
    return out
