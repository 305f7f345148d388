"""How a design fares when its centres are off, or its detector is noisy."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from wavesift.engine.models import PLS
from wavesift.engine.scaling import root_mean_square
from wavesift.spectra.bands import Bands, from_light, to_light
from wavesift.studies.task import Task

#: Each centre is off by up to this share of the candidates' median width.
TOLERANCES = (0.01, 0.025, 0.05, 0.1, 0.25)
#: The SD of the noise, as a share of each band's signal.
NOISES = (1e-5, 1e-4, 1e-3, 1e-2)
N_SENSORS = 20
_DIMMEST = 1e-6


def flawed_errors(
    task: Task,
    split: tuple[np.ndarray, np.ndarray],
    bands: Bands,
    stretches: np.ndarray,
    tolerances: np.ndarray,
    fit: Callable[[np.ndarray], PLS],
    rng: np.random.Generator,
) -> dict[str, np.ndarray]:
    """The held-out RMSE of one fold's design, at each "tolerance" and at each "noise".

    Each level has two figures: under the model of the perfect sensor, and under one that `fit`
    makes from the flawed sensor's own training readings. The centres are not searched again.
    """
    (train, test), spectra = split, task.spectra
    perfect = bands.read(spectra.values, spectra.axis, spectra.quantity)
    model = fit(perfect[train])

    def errors(sensors: Iterable[np.ndarray]) -> list[float]:
        predictions = [
            [own.predict(readings[test]) for own in (model, fit(readings[train]))]
            for readings in sensors
        ]
        return [root_mean_square(side - task.y[test]) for side in np.swapaxes(predictions, 0, 1)]

    # Every level scales the same draws, so that the levels differ by their size alone.
    shifts, seed = _spread_shifts(len(bands), rng), int(rng.integers(2**32))
    shifted = [errors(_shifted(task, bands, stretches, size * shifts)) for size in tolerances]
    noisy = [errors(_noisy(perfect, train, spectra.quantity, size, seed)) for size in NOISES]
    return {"tolerance": np.array(shifted), "noise": np.array(noisy)}


def _spread_shifts(count: int, rng: np.random.Generator) -> np.ndarray:
    """Shifts that cover -1 to 1 evenly for each band, in random order: shape (sensors, bands)."""
    even = (2 * np.arange(N_SENSORS) + 1) / N_SENSORS - 1
    return rng.permuted(np.tile(even[:, None], count), axis=0)


def _shifted(
    task: Task, bands: Bands, stretches: np.ndarray, shifts: np.ndarray
) -> list[np.ndarray]:
    """The readings of each sensor. A shift stops where its band would leave the usable axis."""
    centres, spectra = (bands.centres + shifts).clip(*bands.room(stretches)), task.spectra
    every = replace(
        bands, centres=centres.ravel(), widths=np.tile(bands.widths, len(shifts)), parts=()
    )
    return np.hsplit(every.read(spectra.values, spectra.axis, spectra.quantity), len(shifts))


def _noisy(
    readings: np.ndarray, train: np.ndarray, quantity: str, size: float, seed: int
) -> Iterable[np.ndarray]:
    light, rng = to_light(readings, quantity), np.random.default_rng(seed)
    signal = np.array([root_mean_square(band) for band in light[train].T])
    floor = _DIMMEST * light if quantity == "absorbance" else -np.inf
    for _ in range(N_SENSORS):
        noisy = light + size * signal * rng.standard_normal(light.shape)
        yield from_light(np.maximum(noisy, floor), quantity)


def flaw_table(
    name: str, levels: Iterable[float], perfect: float, folds: list[np.ndarray], task: Task
) -> pd.DataFrame:
    """Pool the folds' figures from `flawed_errors`, below a first row for the perfect sensor."""
    pooled = np.sqrt(np.average(np.square(folds), axis=0, weights=[len(t) for _, t in task.outer]))
    table = pd.DataFrame(
        np.vstack([[perfect, perfect], pooled]), columns=["rmse_same_model", "rmse_recalibrated"]
    )
    table.insert(0, name, [0.0, *levels])
    return table
