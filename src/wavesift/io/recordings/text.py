"""Signals in CSV or text files, gzipped or not."""

from pathlib import Path

import numpy as np

from wavesift.errors import InputError
from wavesift.io.recordings.clock import evenly_sampled, find_clock
from wavesift.io.recordings.columns import read_columns
from wavesift.io.recordings.common import pick_channel, settle_rate, words
from wavesift.io.recordings.layout import Layout, find_layout
from wavesift.ppg.recording import Recording


def read(
    path: Path, name: str, rate: float | None, channel: str | None, decimal: str | None = None
) -> Recording:
    """Read the pulse column. The rate comes from the file's comments or times, or from `rate`."""
    layout = find_layout(path, decimal)
    if {"recording", "onset"} <= {word for title in layout.names for word in words(title)}:
        raise InputError(
            f"{path}: this is a table of events, not a recording. "
            "Name the folder of the recordings with --signals."
        )
    clock = find_clock(layout, layout.rate or rate)
    waves = [j for j in layout.numeric if not _only_rises(layout, j)]
    sole = waves[0] if len(waves) == 1 else 0 if len(layout.names) == 1 else None
    column = pick_channel(layout.names, channel, path, fallback=sole)
    if column not in layout.numeric:
        raise InputError(f"{path}: the column '{layout.names[column]}' holds no numbers.")
    if clock is None or clock[0] == column:
        rate = settle_rate(layout.rate, rate, path)
        signal, _ = read_columns(layout, column, None, rate)
    else:
        signal, stated = _read_timed(layout, column, *clock)
        rate = settle_rate(stated, rate, path)
    notes = tuple(layout.grid.notes)
    return Recording(signal, rate, name, layout.names[column], sources=(path,), notes=notes)


def _only_rises(layout: Layout, column: int) -> bool:
    """Whether a column counts or keeps time, as no pulse does."""
    values = np.array([layout.grid.numbers.guess(row.cell(column)) for row in layout.rows])
    return bool((np.diff(values) > 0).all())


def _read_timed(layout: Layout, column: int, clock: int, unit: float) -> tuple[np.ndarray, float]:
    signal, times = read_columns(layout, column, clock, None)
    assert times is not None
    if abs(times[0] * unit) > 0.1:
        layout.grid.notes.append(
            f"{layout.path}: '{layout.names[clock]}' does not start at 0. "
            "Onsets count from the first sample."
        )
    times -= times[0]
    times *= unit
    signal, rate, note = evenly_sampled(signal, times, layout.path)
    layout.grid.notes += [note] if note else []
    return signal, rate
