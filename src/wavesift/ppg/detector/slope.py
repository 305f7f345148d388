"""The slope of the pulse wave, in which each beat is one sharp peak."""

from functools import cache

import numpy as np
from scipy.signal import butter, sosfilt

from wavesift.ppg.detector.filters import RATE, moving_mean, moving_rms, padded, quantile

PULSE_BAND = (0.5, 8.0)  # Hz


@cache
def pulse_filter(rate: float) -> np.ndarray:
    """A band-pass for the pulse and its first harmonics, as second-order sections."""
    return butter(2, PULSE_BAND, "bandpass", fs=rate, output="sos")


def pulse_slope(wave: np.ndarray) -> np.ndarray:
    """The band-passed slope, 0 in gaps. Differencing first keeps a step at a gap from ringing."""
    slope = np.gradient(wave)
    dead = np.isnan(slope)
    slope[dead] = 0
    forward = sosfilt(pulse_filter(RATE), padded(slope, 0, 2 * RATE))
    slope = sosfilt(pulse_filter(RATE), forward[::-1])[: 2 * RATE - 1 : -1].copy()
    slope[dead] = 0
    return slope


def envelope(values: np.ndarray) -> np.ndarray:
    """The local size of a signal, with a floor so that dividing by it leaves silence silent."""
    size = moving_rms(values, 3)
    live = size[::10][values[::10] != 0]
    typical = quantile(live) if len(live) else 1.0
    return np.maximum(size, 0.1 * typical, out=size)


def uprightness(slope: np.ndarray) -> np.ndarray:
    """The evidence that the wave is upright (positive) or not (negative), and its total weight.

    A pulse rises faster than it falls, so its slope is skewed upwards. At the wrist that is faint,
    but the sharp foot skews the curvature. Loud stretches are mostly motion and count for less.
    """
    size = envelope(slope)
    steep = slope / size
    bend = np.gradient(slope)
    bend /= envelope(bend)
    quiet = np.minimum(1, quantile(size[::10], 0.25) / size) ** 2
    return np.array([quiet @ (steep * steep * steep + 0.15 * bend * bend * bend), quiet.sum()])


def spikiness(steep: np.ndarray) -> np.ndarray:
    """The local skew of a levelled slope: near 0 in motion, about 1 or more in a clear pulse."""
    return moving_mean(steep * steep * steep, 8)
