"""A simulated study with the design of Lu et al. (2020), whose own data is not public."""

from pathlib import Path
from typing import Any

import numpy as np

from wavesift.io.output import csv_text, write_files
from wavesift.ppg.simulate import EFFECTS, simulate_study
from wavesift.studies.ppg.result import PPGResult
from wavesift.studies.ppg.study import ppg_study


def simulated_study(
    n_people: int, n_trials: int, rate: float, effect: float, random_state: int, **settings: Any
) -> PPGResult:
    """Simulate a study and analyse it. The result says that it is simulated."""
    study = simulate_study(n_people, n_trials, rate, effect, random_state)
    result = ppg_study(study.events, study.recordings, random_state=random_state, **settings)
    planted = " and ".join(f"a {name} ({', '.join(names)})" for name, names in EFFECTS.items())
    result.simulated = True
    result.title += " (simulated)"
    result.summary.insert(
        0,
        f"This data is simulated: {n_people} people with {n_trials} trials each, at {rate:g} Hz. "
        + (f"High ratings were given {planted}." if effect else "No effect was planted."),
    )
    result.methods_text = "All data was simulated. " + result.methods_text
    return result


def write_example(folder: Path, random_state: int) -> None:
    """Write a small study of other simulated people, with an effect strong enough for so few."""
    study = simulate_study(
        n_people=6, n_trials=40, rate=100, effect=2, random_state=random_state + 1
    )
    files = {folder / "events.csv": csv_text(study.events)}
    for name, recording in study.recordings.items():
        samples = "\n".join(map(str, np.round(recording.signal, 4).tolist()))
        files[folder / "signals" / f"{name}.csv"] = f"ppg\n{samples}\n"
    write_files(files)
