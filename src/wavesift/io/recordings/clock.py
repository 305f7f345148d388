"""A column of times: finding it, the rate that it gives, and the gaps that it shows."""

from pathlib import Path

import numpy as np

from wavesift.errors import InputError
from wavesift.io.recordings.columns import as_seconds
from wavesift.io.recordings.common import check_length, words
from wavesift.io.recordings.layout import Layout

SECONDS_IN = (
    dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1.0)
    | dict.fromkeys(("ms", "msec", "millis", "millisec", "milliseconds"), 1e-3)
    | dict.fromkeys(("us", "\u03bcs", "micros", "microseconds"), 1e-6)
    | dict.fromkeys(("ns", "nanos", "nanoseconds"), 1e-9)
    | dict.fromkeys(("min", "minutes"), 60.0)
)
_NAMES = {"t", "time", "times", "timestamp", "timestamps", "datetime", "zeit", "elapsed"}
_CHUNK = 1 << 21
_HARMLESS_DRIFT = 0.005  # seconds


def find_clock(layout: Layout, rate: float | None) -> tuple[int, float] | None:
    """The column of times and the seconds in its unit, if the unit is beyond doubt."""
    for j, name in enumerate(layout.names):
        parts = words(name)
        if _NAMES.isdisjoint(parts) and not (parts and set(parts) <= set(SECONDS_IN)):
            continue
        cells, dated = [row.cell(j) for row in layout.rows], j not in layout.numeric
        times = as_seconds(cells) if dated else np.array([*map(layout.grid.numbers.guess, cells)])
        steps = np.diff(times[np.isfinite(times)])
        if not len(steps) or steps.sum() <= 0:
            continue
        stated = [SECONDS_IN[w] for w in parts + words(layout.units[j]) if w in SECONDS_IN]
        if dated or stated:
            return j, 1.0 if dated else stated[-1]
        step = float(np.median(steps) or steps.mean())
        for unit in (1, 1e-3, 1e-6, 1e-9) if rate else ():
            if abs(step * unit * (rate or 0) - 1) < 0.1:
                return j, unit
        if 10 <= 1 / step <= 10_000:  # no other unit gives a rate that a pulse is recorded at
            return j, 1.0
    return None


def evenly_sampled(
    signal: np.ndarray, times: np.ndarray, path: Path
) -> tuple[np.ndarray, float, str | None]:
    """The signal on an even grid, its rate, and a note if it had to be put there.

    `times` is in seconds from the first sample.
    """
    pieces = [(start, times[start : start + _CHUNK + 1]) for start in range(0, len(times), _CHUNK)]
    for start, piece in pieces:
        if len(back := np.flatnonzero(np.diff(piece) < 0)):
            raise InputError(
                f"{path}: time runs backwards after sample {start + back[0] + 1:,}. "
                "Sort the rows by time, or save each recording as its own file."
            )
    if times[-1] <= 0:
        raise InputError(f"{path}: the time column does not advance. Remove it and give --rate.")
    step = times[-1] / (len(times) - 1)
    drift = max(abs(piece - step * (at + np.arange(len(piece)))).max() for at, piece in pieces)
    steps = np.diff(times[:_CHUNK])
    usual = float(np.median(steps[steps > 0])) if steps.any() else step
    batched = (steps == 0).mean() > 0.1  # a coarse clock, or samples stamped a packet at a time
    if drift <= max(_HARMLESS_DRIFT, 1.5 * usual if batched else 0.75 * step):
        return signal, float(f"{1 / step:.9g}"), None
    longest = max(0.1, 3 * usual)
    step = float(steps[steps <= (longest if batched else 1.6 * usual)].mean()) or usual
    check_length(times[-1] / step, path)
    even = _interpolate(signal, times, step, longest, batched)
    return even, 1 / step, f"{path}: the times are uneven, so the signal was resampled."


def _interpolate(
    signal: np.ndarray, times: np.ndarray, step: float, longest: float, batched: bool
) -> np.ndarray:
    """Values every `step` seconds, with NaN where no sample came for `longest` seconds."""
    even = np.empty(int(times[-1] / step) + 1, dtype=signal.dtype)
    for start in range(0, len(even), _CHUNK):
        grid = step * np.arange(start, min(len(even), start + _CHUNK))
        low, high = np.searchsorted(times, [grid[0] - longest, grid[-1] + longest])
        near = slice(max(0, low - 1), high + 1)
        known = _spread(times[near], step) if batched else times[near]
        values = np.interp(grid, known, signal[near])
        before = np.searchsorted(known, grid, side="right") - 1
        values[np.diff(known, append=known[-1])[before] > longest] = np.nan
        even[start : start + len(grid)] = values
    return even


def _spread(times: np.ndarray, step: float) -> np.ndarray:
    """Give samples that share a time stamp a time each, up to the next stamp."""
    stamps, first, counts = np.unique(times, return_index=True, return_counts=True)
    spacing = np.minimum(np.diff(stamps, append=np.inf) / counts, 1.5 * step)
    within = np.arange(len(times)) - np.repeat(first, counts)
    return np.asarray(times + within * np.repeat(spacing, counts))
