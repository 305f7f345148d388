"""Following a recipe on some rows, and predicting others. Outcomes are plain data."""

import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from joblib import effective_n_jobs
from sklearn.base import clone, is_classifier

from wavesift.engine.cluster import active_client
from wavesift.engine.estimator import EstimatorScorer
from wavesift.engine.folds import Split
from wavesift.engine.inputs import indicators
from wavesift.engine.models import FULL_CAP, ComponentModel
from wavesift.engine.parallel import run_tasks
from wavesift.errors import InputError
from wavesift.io.journal import Journal
from wavesift.selectors.base import Selector
from wavesift.spectra.data import Spectra
from wavesift.spectra.model import Model
from wavesift.spectra.predictors import export, predictor_from
from wavesift.spectra.preprocess import FittedChain
from wavesift.spectra.screening import Screen
from wavesift.studies.forecast import announce_long_wait
from wavesift.studies.recipe import Recipe
from wavesift.studies.task import Task
from wavesift.validation import metrics
from wavesift.validation.nested import NestedResult

FRONT_SIZES = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 128, 256)


@dataclass(frozen=True, eq=False)
class Job:
    """One fit: a recipe (by position), the rows that it may see, and the rows that judge it.

    `keep` asks for the model and the data behind the figures, and `front` for predictions by
    ever fewer variables.
    """

    recipe: int
    train: np.ndarray
    test: np.ndarray
    seed: int
    keep: bool = False
    front: bool = False


@dataclass(frozen=True, eq=False, kw_only=True)
class Fit:
    """The outcome of a `Job`.

    Attributes
    ----------
    mask, scores : ndarray of shape (p,)
        The selection and the method's scores on the whole axis; NaN outside the ranges.
    fitted, predicted : ndarray
        Predictions of the training rows and of the test rows.
    cap : int or None
        The cap on components, if the model has reached it.
    front : ndarray of shape (sizes, test rows) or None
        Predictions at those of `FRONT_SIZES` that are below the selection's size.
    details : dict
        The selector's `details_`. Column numbers in it count within the ranges. `press` and
        `component_losses` are the final model's, at 1, 2, ... components.
    """

    mask: np.ndarray
    scores: np.ndarray
    n_components: int | None
    cap: int | None
    rmsecv: float
    fitted: np.ndarray
    predicted: np.ndarray
    preprocessing: str
    seconds: float
    n_evaluations: int
    front: np.ndarray | None
    details: dict[str, Any]
    chain: dict[str, Any] | None
    predictor: dict[str, Any] | None

    def figures(self, task: Task, train: np.ndarray, test: np.ndarray) -> dict[str, Any]:
        """The standard figures, for a fit on `train` that was tested on `test`."""
        figures = {"n_selected": int(self.mask.sum()), "n_components": self.n_components}
        y, tested = task.y, bool(len(test))
        if task.classes:
            score = metrics.balanced_accuracy
            return figures | {
                "rmsec": None,
                "rmsecv": self.rmsecv,
                "rmsep": None,
                "calibration_balanced_accuracy": score(y[train], self.fitted),
                "test_balanced_accuracy": score(y[test], self.predicted) if tested else None,
            }
        return figures | {
            "rmsec": metrics.rmse(y[train], self.fitted),
            "rmsecv": self.rmsecv,
            "rmsep": metrics.rmse(y[test], self.predicted) if tested else None,
            "test_r2": metrics.r2(y[test], self.predicted) if tested else None,
        }


def seed_for(seed: int, *place: int) -> int:
    """The seed of one job. The first job of a study takes the study's own."""
    return int(np.random.SeedSequence([seed, *place]).generate_state(1)[0]) if any(place) else seed


def run_jobs(
    jobs: list[Job],
    task: Task,
    recipes: list[Recipe],
    n_jobs: int | None,
    resume: Path | None,
    label: str,
) -> list[Fit]:
    """Run the jobs on threads or a cluster. `resume` is a folder that keeps finished ones."""
    workers = effective_n_jobs(n_jobs)
    announce_long_wait(task, [recipes[job.recipe] for job in jobs], workers)
    journal = Journal(resume, jobs, task, recipes) if resume else None
    # Threads go to the outermost level that has enough work to keep them all busy.
    nested = sum(recipes[job.recipe].selector.parallel for job in jobs)
    inward = 0 < nested < 2 * workers and nested % workers != 0
    inner, outer = (n_jobs, 1) if inward else (1, n_jobs)
    if inward and active_client() is not None and nested > 1:
        inner, outer = 1, n_jobs
    outcomes = run_tasks(
        _calibrate, jobs, task, recipes, inner, n_jobs=outer, label=label, journal=journal
    )
    return [Fit(**outcome) for outcome in outcomes]


def _calibrate(job: Job, task: Task, recipes: list[Recipe], n_jobs: int | None) -> dict[str, Any]:
    recipe, y, groups = recipes[job.recipe], task.y[job.train], task.groups[job.train]
    selector = clone(recipe.selector).set_params(random_state=job.seed, n_jobs=n_jobs)
    if isinstance(selector.cv, int):
        selector.cv = min(selector.cv, task.count_groups(job.train))
    train = task.part(job.train, recipe.columns)
    chain = _choose_chain(recipe, selector, train, y, groups, bool(task.classes))
    X, new = chain.transform(train), chain.transform(task.part(job.test, recipe.columns))
    start = time.perf_counter()
    chosen = selector.fit(X, y, groups, train.axis).support_
    subset = X if chosen.all() else X[:, chosen]
    model = _final_model(recipe, selector, subset, y, groups)
    seconds = time.perf_counter() - start
    mask, scores = np.zeros_like(recipe.columns), np.full(len(recipe.columns), np.nan)
    mask[recipe.columns], scores[recipe.columns] = chosen, selector.scores_
    count = getattr(model, "n_components_", None)
    cap = getattr(selector, "max_components_", selector.max_components)
    at_cap = count == cap < chosen.sum() and selector.rule != "fixed"
    fit = Fit(
        mask=mask,
        scores=scores,
        n_components=count,
        cap=cap if at_cap and cap in (selector.max_components, FULL_CAP) else None,
        rmsecv=_rmsecv(model, selector, subset, y, groups),
        fitted=model.predict(subset),
        predicted=model.predict(new[:, chosen]) if len(new) else y[:0],
        preprocessing=str(chain),
        seconds=seconds,
        n_evaluations=selector.n_evaluations_,
        front=_front(selector, X, y, groups, new) if job.front else None,
        details=selector.details_ | _press(model, selector, subset, y, groups) if job.keep else {},
        chain=chain.to_data() if job.keep else None,
        predictor=export(model) if job.keep else None,
    )
    return vars(fit)


def _final_model(
    recipe: Recipe, selector: Selector, subset: np.ndarray, y: np.ndarray, groups: np.ndarray
) -> Any:
    if not recipe.final:
        return selector.fit_model(subset, y, groups)
    return (
        selector.final_model(selector.is_classification(y))
        .set_params(**recipe.final)
        .fit(subset, y, groups)
    )


def _rmsecv(
    model: Any, selector: Selector, X: np.ndarray, y: np.ndarray, groups: np.ndarray
) -> float:
    if hasattr(model, "rmsecv_"):
        return float(model.rmsecv_)
    return EstimatorScorer(model, X, y, selector.cv, groups=groups).loss(np.arange(X.shape[1]))


def _press(
    model: Any, selector: Selector, X: np.ndarray, y: np.ndarray, groups: np.ndarray
) -> dict[str, np.ndarray]:
    """The final model's PRESS and RMSECV at each component count, unless it is the selector's."""
    if not isinstance(model, ComponentModel) or model is getattr(selector, "model_", None):
        return {}
    responses = indicators(y, int(y.max()) + 1) if is_classifier(model) else y
    cap = min(max(model.max_components, model.n_components_), X.shape[1])
    scorer = model.scorer(X, responses, cap, model.cv, groups=groups, scale=model.scale)
    curve = scorer.rmse_curve(np.arange(X.shape[1]))
    with np.errstate(over="ignore", under="ignore"):  # a target of any scale is allowed
        return {"component_losses": curve, "press": scorer.n_held * curve**2}


def _choose_chain(
    recipe: Recipe,
    selector: Selector,
    train: Spectra,
    y: np.ndarray,
    groups: np.ndarray,
    classes: bool,
) -> FittedChain:
    """The preprocessing under which the whole range cross-validates best on the training rows."""
    if len(recipe.chains) == 1:
        return recipe.chains[0].fit(train)
    model, trials = selector.final_model(classes), []
    if isinstance(model, ComponentModel):
        model.max_components = max(model.max_components, FULL_CAP)
    for candidate in recipe.chains:
        try:
            chain = candidate.fit(train)
            X = chain.transform(train)
        except InputError:  # such as a window wider than the range
            continue
        fitted = model.fit(X, y, groups) if isinstance(model, ComponentModel) else model
        trials.append((_rmsecv(fitted, selector, X, y, groups), chain))
    return min(trials, key=lambda trial: trial[0])[1]


def _front(
    selector: Selector, X: np.ndarray, y: np.ndarray, groups: np.ndarray, new: np.ndarray
) -> np.ndarray:
    sizes = [size for size in FRONT_SIZES if size < selector.support_.sum()]
    model = selector.final_model(selector.is_classification(y))
    masks = selector.shrunk(X, y, groups, sizes)
    rows = [model.fit(X[:, mask], y, groups).predict(new[:, mask]) for mask in masks]
    return np.array(rows, dtype=y.dtype).reshape(len(sizes), len(new))


def pool(task: Task, splits: list[Split], fits: list[Fit]) -> NestedResult:
    """The held-out predictions of one fit for each split."""
    tests, predictions = [test for _, test in splits], [fit.predicted for fit in fits]
    supports = np.array([fit.mask for fit in fits])
    return NestedResult.pool(
        task.y, task.groups, tests, predictions, classes=bool(task.classes), supports=supports
    )


def build_model(task: Task, recipe: Recipe, fit: Fit, residuals: np.ndarray) -> Model:
    """The model of a kept fit on the calibration rows. `residuals` are held-out errors."""
    assert fit.predictor is not None
    chain, mask = FittedChain.from_data(fit.chain), fit.mask[recipe.columns]
    train, groups = task.part(task.calibration, recipe.columns), task.groups[task.calibration]
    X = chain.transform(train)
    screens = {"selected": Screen.fit(X if mask.all() else X[:, mask], groups)}
    if not mask.all():
        screens["spectrum"] = Screen.fit(X, groups)
    return Model(
        target=task.target,
        method=recipe.name,
        axis=train.axis,
        unit=train.unit,
        quantity=train.quantity,
        mask=mask,
        chain=chain,
        predictor=predictor_from(fit.predictor),
        classes=task.classes,
        half_width=None if task.classes else metrics.half_width(residuals),
        screens=screens,
    )
