"""From a recording and its onsets to a row of features per epoch."""

from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from wavesift.errors import InputError, suggest
from wavesift.ppg.beats import Beats, find_beats, peaks_and_valleys
from wavesift.ppg.cleaning import band_pass, wavelet_clean
from wavesift.ppg.features import FEATURES, SHAPE_FEATURES, interval_feature_table
from wavesift.ppg.quality import OK, pulse_verdict, touched
from wavesift.ppg.recording import Recording
from wavesift.ppg.samples import PAPER_RATE, check_rate, checked_signal, flats, gaps

Cleaning = Literal["default", "paper"]
_CLEANERS = {"default": band_pass, "paper": wavelet_clean}
_CONTEXT = 150.0  # seconds to each side of a drawn epoch: as much as the detector learns from


class Waveform(NamedTuple):
    """One epoch, ready to draw.

    Attributes
    ----------
    time, signal : ndarray
        Seconds from the onset, and the cleaned signal, turned upright.
    peaks, valleys : ndarray
        Their times, in seconds from the onset.
    """

    time: np.ndarray
    signal: np.ndarray
    peaks: np.ndarray
    valleys: np.ndarray


def cut_epochs(
    signal: ArrayLike, rate: float, onsets: ArrayLike, *, length: float = 10.0
) -> np.ndarray:
    """Cut a signal into epochs.

    Parameters
    ----------
    signal : array_like
        The samples. Clean them before cutting.
    rate : float
        Their sampling rate in Hz.
    onsets : array_like
        When each epoch starts, in seconds.
    length : float
        How long each lasts, in seconds.

    Returns
    -------
    ndarray
        A row per onset, with NaN where an epoch runs past the end.
    """
    values = checked_signal(signal)
    starts = _checked_onsets(Recording(values, rate, "The signal"), onsets, length)
    epochs = np.full((len(starts), round(length * rate)), np.nan)
    for epoch, first in zip(epochs, np.rint(starts * rate).astype(int), strict=True):
        piece = values[first : first + len(epoch)]
        epoch[: len(piece)] = piece
    return epochs


def epoch_features(
    recording: Recording, onsets: ArrayLike, *, length: float = 10.0, cleaning: Cleaning = "default"
) -> pd.DataFrame:
    """The paper's 26 features and a quality verdict for each epoch of a recording.

    Parameters
    ----------
    recording : Recording
        The raw recording. It is cleaned and its beats are found once, before cutting.
    onsets : array_like
        When each epoch starts, in seconds.
    length : float
        How long each lasts, in seconds.
    cleaning : {"default", "paper"}
        "default" times beats with `find_beats`. "paper" applies `wavelet_clean` and then
        `peaks_and_valleys`.

    Returns
    -------
    DataFrame
        A row per onset: ``onset``, ``n_beats``, ``quality`` and the columns of `FEATURES`.
        Where ``quality`` is "ok", all 26 are finite. Elsewhere it gives the reason, and the
        features are NaN or not to be trusted.
    """
    starts = _checked_onsets(recording, onsets, length)
    values = checked_signal(recording.signal)
    beats = _beats(recording.name, values, recording.rate, cleaning)
    bounds = np.searchsorted(beats.times, [starts, starts + length])
    spans = [slice(first, stop) for first, stop in bounds.T]
    # Rounded, so that a step of exactly 50 ms is not counted as a hair more.
    table = interval_feature_table(np.round(1000 * np.diff(beats.times[s]), 6) for s in spans)
    shapes = [_shape_features(beats.peaks[span], beats.valleys[span]) for span in spans]
    table[list(SHAPE_FEATURES)] = np.reshape(shapes, (-1, len(SHAPE_FEATURES)))

    quality = np.empty(len(starts), dtype=object)
    for row, (start, span) in enumerate(zip(starts, spans, strict=True)):
        quality[row] = pulse_verdict(beats.times[span] - start, beats.confidence[span], length)
    quality[(quality == OK) & table.isna().any(axis=1).to_numpy()] = "undefined features"
    first, stop = np.rint(np.array([starts, starts + length]) * recording.rate)
    quality[touched(flats(values, recording.rate), first, stop)] = "flat"
    quality[touched(gaps(values), first, stop)] = "gap"
    quality[stop > len(values) + 1] = "cut short"
    head = pd.DataFrame({"onset": starts, "n_beats": bounds[1] - bounds[0]})
    return head.assign(quality=quality.astype(str)).join(table[list(FEATURES)])


def epoch_waveform(
    recording: Recording, onset: float, *, length: float = 10.0, cleaning: Cleaning = "default"
) -> Waveform:
    """The cleaned signal of one epoch, with its peaks and valleys.

    It works on the few minutes around the epoch, so it is quick on a recording of any length.

    Parameters
    ----------
    recording : Recording
        The raw recording.
    onset, length : float
        When the epoch starts and how long it lasts, in seconds.
    cleaning : {"default", "paper"}
        As in `epoch_features`.

    Returns
    -------
    Waveform
        Its ``time``, ``signal``, ``peaks`` and ``valleys``.
    """
    _checked_onsets(recording, [onset], length)
    rate = recording.rate
    first = max(0, int((onset - _CONTEXT) * rate))
    piece = recording.signal[first : int((onset + length + _CONTEXT) * rate)]
    beats = _beats(recording.name, piece, rate, cleaning)
    wave = _CLEANERS[cleaning](piece, rate) * beats.polarity
    time, peaks, valleys = (
        times + (first / rate - onset)
        for times in (np.arange(len(wave)) / PAPER_RATE, beats.peaks, beats.valleys)
    )

    def inside(times: np.ndarray) -> np.ndarray:
        return (times > -1e-9) & (times < length - 1e-9)

    shown = inside(time)
    return Waveform(time[shown], wave[shown], peaks[inside(peaks)], valleys[inside(valleys)])


def _checked_onsets(recording: Recording, onsets: ArrayLike, length: float) -> np.ndarray:
    check_rate(recording.rate)
    if not 0 < length < np.inf:
        raise InputError(f"The epoch length is {length}. Give it in seconds, as a positive number.")
    starts = np.asarray(onsets, dtype=float).ravel()
    outside = starts[~((starts >= 0) & (starts < recording.duration))]
    if len(outside):
        raise InputError(
            f"{recording.name} lasts {recording.duration:g} s at {recording.rate:g} Hz, so the "
            f"onset {outside[0]:g} lies outside it. Check the rate, and that onsets are in seconds "
            "from the first sample."
        )
    return starts


def _beats(name: str, values: np.ndarray, rate: float, cleaning: str) -> Beats:
    if cleaning not in _CLEANERS:
        raise InputError(f"There is no cleaning '{cleaning}'. {suggest(cleaning, _CLEANERS)}")
    try:
        beats = find_beats(values, rate)
        if cleaning == "paper":
            return peaks_and_valleys(wavelet_clean(values, rate), PAPER_RATE, beats=beats)
        return beats
    except InputError as error:
        raise InputError(f"{name}: {error}") from error


def _shape_features(peaks: np.ndarray, valleys: np.ndarray) -> tuple[float, float, float]:
    """Mean_VP, Mean_PV and Mean_VVI in ms, from the valleys that lie between the epoch's peaks."""
    if len(peaks) < 3:
        return np.nan, np.nan, np.nan
    between = valleys[1:]
    rise, fall = np.mean(peaks[1:] - between), np.mean(between - peaks[:-1])
    return 1000 * rise, 1000 * fall, 1000 * (between[-1] - between[0]) / (len(between) - 1)
