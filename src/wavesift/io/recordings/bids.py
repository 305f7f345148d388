"""BIDS physiological recordings: a headerless table, JSON sidecars and an events table."""

import json
from dataclasses import replace
from pathlib import Path

import pandas as pd

from wavesift.errors import InputError
from wavesift.io.limits import parsing
from wavesift.io.recordings import text
from wavesift.io.recordings.columns import read_columns
from wavesift.io.recordings.common import pick_channel, settle_rate
from wavesift.io.recordings.layout import find_layout
from wavesift.ppg.recording import Recording


def read(
    path: Path, name: str, rate: float | None, channel: str | None, decimal: str | None = None
) -> Recording:
    """Read the pulse column, and the run's events as markers. With no sidecar it is plain text."""
    sidecars = _inherited(path, "physio.json")
    if not sidecars:
        return text.read(path, name, rate, channel, decimal)
    with parsing(sidecars[-1], "a BIDS sidecar"):
        settings = {k: v for file in sidecars for k, v in json.loads(file.read_bytes()).items()}
        names, stated = list(map(str, settings["Columns"])), float(settings["SamplingFrequency"])
        start = float(settings.get("StartTime", 0))
    rate, layout = settle_rate(stated, rate, path), find_layout(path)
    if len(layout.names) != len(names):
        raise InputError(
            f"{path} has {len(layout.names)} columns, but {sidecars[-1]} names {len(names)}. "
            "Correct its Columns."
        )
    position = pick_channel(names, channel, path)
    signal, _ = read_columns(layout, position, None, rate)
    notes = layout.grid.notes
    if start:
        notes.append(
            f"{path}: StartTime is {start:g} s. The run's own events are moved to match; "
            "onsets in any other table count from the first sample."
        )
    events = _inherited(path, "events.tsv")[-1:]
    sources = (path, *sidecars, *events)
    recording = Recording(signal, rate, name, names[position], sources=sources, notes=tuple(notes))
    return replace(recording, markers=_markers(events[0], start)) if events else recording


def _inherited(path: Path, ending: str) -> list[Path]:
    """The files that apply to `path` by the inheritance principle, the most specific last."""
    entities, found = set(path.name.split("_")[:-1]), []
    for folder in path.absolute().parents[:4]:
        fits = [
            file
            for file in folder.glob(f"*{ending}")
            if file.name.split("_")[-1] == ending and set(file.name.split("_")[:-1]) <= entities
        ]
        found += sorted(fits, key=lambda file: -len(file.name))
        if (folder / "dataset_description.json").is_file():
            break
    return found[::-1]


def _markers(path: Path, start: float) -> pd.DataFrame:
    with parsing(path, "BIDS events"):
        events = pd.read_csv(path, sep="\t", na_values=["n/a", ""], keep_default_na=False)
        events["onset"] = events["onset"].astype(float) - start
    if "label" not in events:
        events["label"] = events.get("trial_type", "event")
    return events.dropna(subset="onset")
