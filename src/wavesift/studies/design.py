"""Sensor design: place a few bands, and judge the placing on unseen rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from wavesift.engine.models import FULL_CAP, PLS
from wavesift.engine.parallel import run_tasks, single_threaded_blas
from wavesift.errors import InputError
from wavesift.io.journal import Journal
from wavesift.selectors.band_search import search_bands
from wavesift.spectra.bands import Bands
from wavesift.spectra.data import Spectra
from wavesift.spectra.model import Model
from wavesift.spectra.predictors import export, predictor_from
from wavesift.spectra.preprocess import parse_steps
from wavesift.spectra.screening import Screen
from wavesift.studies import wording
from wavesift.studies.design_candidates import Candidates, find_candidates
from wavesift.studies.design_flaws import NOISES, TOLERANCES, flaw_table, flawed_errors
from wavesift.studies.design_result import Design, DesignResult
from wavesift.studies.design_wording import put_in_words
from wavesift.studies.result import Provenance
from wavesift.studies.setup import Sampling
from wavesift.studies.target import read_target
from wavesift.studies.task import Task, make_task
from wavesift.validation import metrics
from wavesift.validation.nested import NestedResult


@dataclass(frozen=True, eq=False)
class _Plan:
    """What every fold is given. A reading depends on its own row alone, so all can share them."""

    task: Task
    candidates: Candidates
    readings: np.ndarray
    count: int
    cap: int
    seed: int

    @property
    def tolerances(self) -> np.ndarray:
        return np.array(TOLERANCES) * float(np.median(self.candidates.bands.widths))

    def inner_folds(self, train: np.ndarray) -> int:
        return min(self.task.n_folds, self.task.count_groups(train))

    def fit(self, train: np.ndarray, X: np.ndarray) -> PLS:
        """A model of `X`, which holds the rows `train`."""
        model = PLS(min(self.cap, X.shape[1]), cv=self.inner_folds(train))
        return model.fit(X, self.task.y[train], self.task.groups[train])


def design(
    spectra: Spectra,
    target: str,
    bands: int,
    width: float | None = None,
    *,
    shape: str = "gaussian",
    forbid: Sequence[Any] = (),
    catalogue: str | Path | None = None,
    decimal: str | None = None,
    seed: int = 0,
    n_jobs: int | None = -1,
    resume: str | Path | None = None,
    **options: Any,
) -> DesignResult:
    """Place the filters or LEDs of a sensor, and estimate its error by nested validation.

    Parameters
    ----------
    spectra : Spectra
        From `read_spectra`. If its `quantity` is absorbance, bands average the transmitted light.
    target : str
        The column to predict. It must hold numbers.
    bands : int
        The number of bands, up to 32. Every smaller number is tried too.
    width : float, optional
        The full width at half maximum, in the unit of the axis. With a catalogue, it serves the
        parts that have none.
    shape : {"gaussian", "box"}, default="gaussian"
    forbid : list of str or of pairs
        Ranges that no band may reach into, such as "1400:1500".
    catalogue : path, optional
        A table of the parts to choose from: a column `centre`, and optionally `width` and `part`.
    decimal : {"comma", "point"}, optional
        The decimal mark, for a catalogue that leaves open what 1,234 means.
    seed : int, default=0
        Of the simulated flaws and of a random split. The search itself is not random.
    n_jobs : int, default=-1
        Threads. The result does not depend on their number.
    resume : path, optional
        A folder that keeps finished folds, so that the same call can pick up after a stop.
    **options
        `group`, `split_column`, `split`, `test_size`, `range`, `folds` and `max_components`, as
        for `select`.
    """
    sampling, parts = Sampling(**options), Path(catalogue) if catalogue else None
    task, cap = _numeric_task(spectra, target, sampling, seed), _cap(sampling)
    candidates = find_candidates(task, bands, width, shape.casefold(), forbid, parts, decimal)
    with single_threaded_blas():
        readings = candidates.bands.read(task.spectra.values, spectra.axis, spectra.quantity)
    plan = _Plan(task, candidates, readings, bands, cap, seed)
    journal = Journal(Path(resume), plan) if resume else None
    outcomes = run_tasks(
        _place, range(task.n_folds + 1), plan, n_jobs=n_jobs, label="Placing bands", journal=journal
    )
    result = _gather(plan, outcomes, [*spectra.sources, *filter(None, [parts])])
    put_in_words(result, cap, from_catalogue=parts is not None)
    return result


def _numeric_task(spectra: Spectra, target: str, sampling: Sampling, seed: int) -> Task:
    column = spectra.column(target)
    if read_target(spectra, column, "auto")[2]:
        raise InputError(
            f"{spectra.origin}: column '{column.name}' holds text, and a design needs a number to "
            "predict. Write two classes as 0 and 1, or use `wavesift select --max-variables N`, "
            "which takes classes."
        )
    return make_task(spectra, target, sampling, "regression", seed)


def _cap(sampling: Sampling) -> int:
    cap = FULL_CAP if sampling.max_components is None else sampling.max_components
    if cap < 1:
        raise InputError(f"--max-components must be 1 or more; found {cap}.")
    return cap


def _place(fold: int, plan: _Plan) -> dict[str, Any]:
    """Search and fit on one outer fold's training rows. Fold 0 is the whole calibration."""
    task, candidates = plan.task, plan.candidates
    train, test = task.outer[fold - 1] if fold else (task.calibration, task.test)
    fit = partial(plan.fit, train)

    def outcome(values: np.ndarray, columns: np.ndarray) -> dict[str, Any]:
        model = fit(values[np.ix_(train, columns)])
        return {
            "columns": columns,
            "n_components": model.n_components_,
            "rmsecv": model.rmsecv_,
            "predicted": model.predict(values[np.ix_(test, columns)]) if len(test) else np.empty(0),
        }

    seen = (plan.readings[train], task.y[train], task.groups[train])
    subsets = search_bands(*seen, candidates.clashes, plan.count, plan.cap, plan.inner_folds(train))
    found: dict[str, Any] = {"fits": [outcome(plan.readings, subset) for subset in subsets]}
    found["fits"].append(outcome(task.spectra.values, np.flatnonzero(task.allowed)))
    if fold:
        sensor, rng = candidates.bands.take(subsets[-1]), np.random.default_rng([plan.seed, fold])
        found |= flawed_errors(
            task, (train, test), sensor, candidates.stretches, plan.tolerances, fit, rng
        )
    return found


def _gather(plan: _Plan, outcomes: list[dict[str, Any]], files: list[Path]) -> DesignResult:
    task, choices = plan.task, plan.candidates.bands
    *by_count, whole = zip(*(outcome["fits"] for outcome in outcomes), strict=True)
    full = _pool(task, whole, None, None)
    designs = [_pool(task, fits, choices, full.nested) for fits in by_count]
    last, columns = designs[-1], by_count[-1][0]["columns"]
    tolerance, noise = (
        flaw_table(name, levels, last.nested_rmse, [fold[name] for fold in outcomes[1:]], task)
        for name, levels in (("tolerance", plan.tolerances), ("noise", NOISES))
    )
    return DesignResult(
        title=f"Sensor design for {wording.subject(task)}",
        provenance=Provenance.collect(plan.seed, files),
        notes=[*task.notes, *plan.candidates.notes],
        task=task,
        designs=designs,
        full_spectrum=full,
        bands=choices.take(columns),
        usable=plan.candidates.stretches,
        tolerance=tolerance,
        noise=noise,
        model=_model(plan, columns, last.nested),
    )


def _pool(
    task: Task, fits: Sequence[dict[str, Any]], choices: Bands | None, full: NestedResult | None
) -> Design:
    """One design from its fit on the whole calibration, followed by those of the outer folds."""
    final, *folds = fits
    tests, predictions = [test for _, test in task.outer], [fit["predicted"] for fit in folds]
    return Design(
        bands=choices.take(final["columns"]) if choices else None,
        fold_centres=np.array([choices.centres[f["columns"]] if choices else [] for f in folds]),
        nested=NestedResult.pool(
            task.y, task.groups, tests, predictions, classes=False, full_spectrum=full
        ),
        n_components=final["n_components"],
        rmsecv=final["rmsecv"],
        predicted=final["predicted"],
        rmsep=metrics.rmse(task.y[task.test], final["predicted"]) if len(task.test) else None,
    )


def _model(plan: _Plan, columns: np.ndarray, nested: NestedResult) -> Model:
    task, spectra, bands = plan.task, plan.task.spectra, plan.candidates.bands.take(columns)
    readings = plan.readings[np.ix_(task.calibration, columns)]
    with single_threaded_blas():
        screen = Screen.fit(readings, task.groups[task.calibration])
    return Model(
        target=task.target,
        method="design",
        axis=spectra.axis,
        unit=spectra.unit,
        quantity=spectra.quantity,
        mask=bands.mask(spectra.axis),
        chain=parse_steps("none").fit(spectra),
        predictor=predictor_from(export(plan.fit(task.calibration, readings))),
        classes=(),
        half_width=metrics.half_width(nested.y - nested.predictions),
        screens={"selected": screen},
        bands=bands,
    )
