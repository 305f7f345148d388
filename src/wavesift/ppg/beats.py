"""Finding the beats of a pulse wave."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.signal import butter, find_peaks, sosfiltfilt

from wavesift.ppg.cleaning import bridge, check_rate, checked_signal, resample, runs


@dataclass(frozen=True, eq=False)
class Beats:
    """The beats of a recording, in seconds."""

    times: np.ndarray
    peaks: np.ndarray
    valleys: np.ndarray
    confidence: np.ndarray
    polarity: int


def band_pass(signal: ArrayLike, rate: float) -> np.ndarray:
    """The pulse band at 200 Hz."""
    values = resample(signal, rate)
    values = bridge(values, runs(~np.isfinite(values)))
    return sosfiltfilt(butter(2, [0.5, 8], "band", fs=200, output="sos"), values)


def find_beats(signal: ArrayLike, rate: float) -> Beats:
    """Find each heartbeat."""
    check_rate(rate)
    wave = band_pass(checked_signal(signal), rate)
    slope = np.gradient(wave)
    polarity = 1 if np.mean(np.tanh(slope / (3 * slope.std() + 1e-300)) ** 3) >= 0 else -1
    wave, slope = wave * polarity, slope * polarity
    found = find_peaks(slope, distance=80, height=np.percentile(slope, 85))[0]
    peaks = np.array([i + np.argmax(wave[i : i + 50]) for i in found])
    valleys = np.array([i - np.argmin(wave[i::-1][:40]) for i in found])
    return Beats(found / 200, peaks / 200, valleys / 200, np.ones(len(found)), polarity)
