"""From a recording and its onsets to a row of features per epoch."""

from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from wavesift.errors import InputError
from wavesift.ppg.beats import band_pass, find_beats
from wavesift.ppg.features import FEATURES, interval_feature_table
from wavesift.ppg.recording import Recording

Cleaning = Literal["default", "paper"]


class Waveform(NamedTuple):
    """One epoch, ready to draw. All times are in seconds from its onset."""

    time: np.ndarray
    signal: np.ndarray
    peaks: np.ndarray
    valleys: np.ndarray


def epoch_features(
    recording: Recording, onsets: ArrayLike, *, length: float = 10.0, cleaning: Cleaning = "default"
) -> pd.DataFrame:
    """A row per onset. All 26 features of an "ok" epoch are finite."""
    starts = np.asarray(onsets, dtype=float)
    if not ((starts >= 0) & (starts < recording.duration)).all():
        raise InputError(f"{recording.name}: an onset lies outside the recording.")
    beats = find_beats(recording.signal, recording.rate)
    first, last = np.searchsorted(beats.times, [starts, starts + length])
    spans = [slice(a, b) for a, b in zip(first, last, strict=True)]
    table = interval_feature_table([1000 * np.diff(beats.times[span]) for span in spans])
    for name, values in {
        "Mean_VP": (beats.peaks - beats.valleys)[1:],
        "Mean_PV": beats.valleys[1:] - beats.peaks[:-1],
        "Mean_VVI": np.diff(beats.valleys),
    }.items():
        table[name] = [
            1000 * values[s.start : s.stop - 1].mean() if s.stop - s.start > 1 else np.nan
            for s in spans
        ]
    quality = np.where(table.notna().all(axis=1), "ok", "too few beats")
    head = pd.DataFrame({"onset": starts, "n_beats": last - first, "quality": quality})
    return head.join(table[list(FEATURES)])


def epoch_waveform(
    recording: Recording, onset: float, *, length: float = 10.0, cleaning: Cleaning = "default"
) -> Waveform:
    """The cleaned signal of one epoch, with its peaks and valleys."""
    first = max(0, int((onset - 30) * recording.rate))
    piece = recording.signal[first : int((onset + length + 30) * recording.rate)]
    beats = find_beats(piece, recording.rate)
    wave = band_pass(piece, recording.rate) * beats.polarity
    shift = first / recording.rate - onset
    time, peaks, valleys = (
        np.arange(len(wave)) / 200 + shift,
        beats.peaks + shift,
        beats.valleys + shift,
    )
    keep, p, v = ((t >= 0) & (t < length) for t in (time, peaks, valleys))
    return Waveform(time[keep], wave[keep], peaks[p], valleys[v])
