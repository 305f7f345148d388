"""From the slope of a few minutes of pulse to its beats, in two passes.

The first pass picks steep upstrokes that fit the tempo. They teach a filter what a beat looks like
in this recording, and what its noise looks like. The second pass picks from that filter's output.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import solve_toeplitz
from scipy.ndimage import maximum_filter1d, median_filter

from wavesift.ppg.detector import rhythm, tempo
from wavesift.ppg.detector.filters import (
    RATE,
    correlate,
    moving_mean,
    moving_rms,
    padded,
    quantile,
    ramp,
)
from wavesift.ppg.detector.slope import envelope, spikiness

_REACH = 20  # of the learned filter, to each side: 0.4 s
_WIDTH = 0.04 * RATE  # of the bump that the filter makes of a beat
_BEAT_SPREAD, _LEAST_NOISE = 0.3, 0.06  # relative to a usual beat's height
_MISFIT = 0.03  # noise that every beat shows alike, and that so mistimes none
_FEWEST = 3


class Track(NamedTuple):
    """Beat times in samples, and how far each stands out of the noise, from 0 to 1."""

    times: np.ndarray
    confidence: np.ndarray


_NO_BEATS = Track(np.empty(0), np.empty(0))


def track(slope: np.ndarray) -> Track:
    """Find the beats in the slope of an upright wave, which is exactly 0 in gaps."""
    live = slope != 0
    steep, spiky, spectra = _survey(slope)
    calmer = tempo.without_steps(slope, spectra, spiky)
    if calmer is not None:
        slope = calmer * live
        steep, spiky, spectra = _survey(slope)
    first, heights = _first_pass(steep, spiky, tempo.periods(spectra, spiky))
    if len(first) < _FEWEST:
        return _NO_BEATS
    response, noise = _respond(slope, steep, first, heights)
    whole = moving_mean(live.astype(float), 0.25) > 0.99  # half an upstroke would be mistimed
    return _second_pass(response, noise, whole, first)


def _survey(slope: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    steep = slope / envelope(slope)
    spiky = spikiness(steep)
    return steep, spiky, tempo.spectrogram(steep, spiky)


def _first_pass(
    steep: np.ndarray, spiky: np.ndarray, periods: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Beat times, and the steepness of each relative to its neighbours."""
    places = np.flatnonzero(_is_peak(steep) & (steep > -0.3) & (steep != 0))
    tallest = moving_mean(maximum_filter1d(steep, 2 * RATE + 1), 2)
    heights = steep[places] / np.maximum(tallest[places], 0.5)
    period = np.interp(places, tempo.HOP * np.arange(len(periods)), periods)
    doubt = 1 - ramp(spiky[places], 0.9, 1.3)
    chosen = rhythm.choose(places, 4 * (heights - 0.35), period, doubt, 0.12)
    chosen = chosen[~rhythm.echoes(places[chosen], heights[chosen])]
    return _vertex(steep, places[chosen]), np.clip(heights[chosen], 0.05, 1)


def _respond(
    slope: np.ndarray, steep: np.ndarray, beats: np.ndarray, heights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The learned filter's output, scaled so that a usual beat is 1, and its local noise.

    The filter is the least-squares (Wiener) map from the slope to a bump at each beat. It cancels
    the dicrotic wave, and the frequencies at which this recording is noisy.
    """
    size = len(slope)
    target = _bumps(beats, heights, size)
    auto = np.correlate(padded(steep, 0, 2 * _REACH), steep)
    auto[0] *= 1.01 + RATE / size  # a short recording supports a plainer filter
    cross = np.correlate(padded(steep, _REACH, _REACH), target - target.mean())
    response = correlate(slope, solve_toeplitz(auto, cross))

    places = np.rint(beats).astype(int)
    level = np.minimum(moving_mean(target, 4) / quantile(heights), 0.6)
    usual = median_filter(np.abs(response[places]) / (1 - level[places]), 15, mode="mirror")
    usual = np.maximum(usual, 0.05 * quantile(usual))
    response = response / np.interp(np.arange(size), places, usual) + level
    rest = response - _bumps(beats, np.clip(response[places], 0, 1.3), size)
    floor = moving_mean(rest, 2)
    rest -= floor
    # What lies above the floor may be a beat that the first pass missed, so it counts for less.
    rest *= np.where(rest < 0, 1.4, 0.3)
    return response - floor, np.maximum(moving_rms(rest, 2), 0.005)


def _second_pass(
    response: np.ndarray, noise: np.ndarray, live: np.ndarray, first: np.ndarray
) -> Track:
    peak = _is_peak(response)
    candidate = peak.copy()
    candidate[2:-1:4] = True  # in motion a beat may leave no peak at all
    places = np.flatnonzero(candidate & live & (response > 0.2 - 3 * noise))
    heights, noise, hidden = response[places], noise[places], ~peak[places]
    period = np.interp(places, first[1:-1], rhythm.local_period(first))
    evidence = _log_odds(heights, noise) - hidden
    chosen = rhythm.choose(places, evidence, period, ramp(noise, 0.1, 0.3), 0.07)
    chosen = chosen[~rhythm.intruders(places[chosen], heights[chosen], period[chosen])]
    blur = noise[chosen] / np.clip(heights[chosen], 0.2, 1.5) * (1 + hidden[chosen])
    error = _WIDTH * np.sqrt(np.maximum(blur**2 - _MISFIT**2, 1e-4))
    times = rhythm.steady(_vertex(response, places[chosen]), error)
    return Track(np.clip(times, 0.5, len(response) - 1.5), 1 / (1 + (blur / 0.35) ** 4))


def _log_odds(heights: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """Of a beat (heights about 1) against noise (about 0), capped as noise has heavy tails."""
    heights = np.clip(heights, -1, 1.5)
    without = noise**2 + _LEAST_NOISE**2
    beat = without + _BEAT_SPREAD**2
    odds = np.maximum(heights, 0) ** 2 / without - (heights - 1) ** 2 / beat
    return np.minimum((odds - np.log(beat / without)) / 2, 8 + 1.6 * heights) + 0.5


def _is_peak(values: np.ndarray) -> np.ndarray:
    peak = np.zeros(len(values), dtype=bool)
    peak[1:-1] = (values[1:-1] > values[:-2]) & (values[1:-1] >= values[2:])
    return peak


def _vertex(values: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Refine the places that are peaks to the top of a parabola through three samples."""
    left, right = values[places] - values[places - 1], values[places] - values[places + 1]
    peak = (left > 0) & (right >= 0)
    return places + np.divide(left - right, 2 * (left + right), np.zeros(len(places)), where=peak)


def _bumps(times: np.ndarray, heights: np.ndarray, size: int) -> np.ndarray:
    places = times.astype(int)[:, None] + np.arange(-6, 8)
    values = heights[:, None] * np.exp(-0.5 * ((places - times[:, None]) / _WIDTH) ** 2)
    return np.bincount(places.ravel() + 6, values.ravel(), size + 6)[6 : size + 6]
