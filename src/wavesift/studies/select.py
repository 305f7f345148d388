"""The main study: select variables, judge the selection on unseen rows, and leave a model."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from wavesift.engine.parallel import single_threaded_blas
from wavesift.selectors.table import DEFAULT_METHOD, METHODS
from wavesift.spectra.data import Spectra
from wavesift.studies import wording
from wavesift.studies.calibration import (
    FRONT_SIZES,
    Fit,
    Job,
    build_model,
    pool,
    run_jobs,
    seed_for,
)
from wavesift.studies.recipe import Recipe, make_chains, make_recipe, setting_names
from wavesift.studies.result import Provenance
from wavesift.studies.select_result import SelectionResult
from wavesift.studies.setup import Setup
from wavesift.studies.task import Task, make_task

_UNSTABLE = 0.3


def select(
    spectra: Spectra,
    target: str,
    method: str = DEFAULT_METHOD,
    settings: Mapping[str, Any] | None = None,
    *,
    seed: int = 0,
    n_jobs: int | None = -1,
    resume: str | Path | None = None,
    **options: Any,
) -> SelectionResult:
    """Select variables, estimate the error by nested validation, and fit a model.

    Parameters
    ----------
    spectra : Spectra
        From `read_spectra`.
    target : str
        The column to predict.
    method : str
        A name that `wavesift methods` lists.
    settings : dict, optional
        The method's own settings.
    seed : int, default=0
    n_jobs : int, default=-1
        Threads. The result does not depend on their number.
    resume : path, optional
        A folder that keeps finished folds, so that the same call can pick up after a stop.
    **options
        The fields of `Setup`, such as `group`, `split_column`, `range` and `preprocess`.
    """
    setup = Setup(**options)
    task = make_task(spectra, target, setup, setup.task, seed)
    chains = make_chains(spectra, task.target, setup.preprocess)
    recipe = make_recipe(method, settings or {}, task, chains, setup, seed)
    recipes = [recipe]
    if recipe.name != "full" or not task.allowed.all() or recipe.selector.max_variables:
        recipes.append(recipe.baseline(setup.max_components))
    front = recipe.is_linear and len(recipes) > 1
    jobs = []
    for k in range(len(recipes)):
        jobs.append(Job(k, task.calibration, task.test, seed, keep=k == 0))
        for fold, rows in enumerate(task.outer, start=1):
            jobs.append(Job(k, *rows, seed_for(seed, fold), front=front and k == 0))
    fits = run_jobs(jobs, task, recipes, n_jobs, Path(resume) if resume else None, "Fitting models")
    (fit, *folds), (full_fit, *full_folds) = fits[: task.n_folds + 1], fits[-task.n_folds - 1 :]
    nested = replace(
        pool(task, task.outer, folds), full_spectrum=pool(task, task.outer, full_folds)
    )
    with single_threaded_blas():
        model = build_model(task, recipe, fit, nested.y - nested.predictions)
    result = SelectionResult(
        title=f"Selection for {wording.subject(task)}",
        provenance=Provenance.collect(seed, spectra.sources),
        notes=list(task.notes),
        method=recipe.name,
        settings={key: getattr(recipe.selector, key) for key in setting_names(recipe.name)},
        score_name=recipe.selector.score_name,
        task=task,
        fit=fit,
        full_fit=full_fit,
        nested=nested,
        front=_front(task, folds, int(fit.mask.sum())) if front else pd.DataFrame(),
        model=model,
    )
    _put_in_words(result, recipe, setup, compared=len(recipes) > 1)
    return result


def _front(task: Task, folds: list[Fit], n_selected: int) -> pd.DataFrame:
    """The nested error at each size below the selection's, and lastly at the selection's own."""
    name, rows = "nested_balanced_accuracy" if task.classes else "nested_rmse", []
    for k, size in enumerate([size for size in FRONT_SIZES if size < n_selected] + [n_selected]):
        cut = [
            replace(fit, predicted=fit.front[k])
            if fit.front is not None and k < len(fit.front) and size < n_selected
            else fit
            for fit in folds
        ]
        rows.append({"n_variables": size, name: getattr(pool(task, task.outer, cut), name)})
    return pd.DataFrame(rows)


def _put_in_words(result: SelectionResult, recipe: Recipe, setup: Setup, compared: bool) -> None:
    task, fit, nested = result.task, result.fit, result.nested
    count, p = int(fit.mask.sum()), task.spectra.axis.size
    where = wording.intervals_text(result.intervals, task.spectra.unit)
    spans = wording.plural(len(result.intervals), "interval")
    if count == p:
        result.summary.append(f"Method {result.method} kept all {p:,} variables.")
    else:
        who = "The model uses" if result.method == "full" else f"Method {result.method} selected"
        result.summary.append(f"{who} {count:,} of {p:,} variables, in {spans}: {where}.")
    result.summary.append(wording.error_sentence(nested))
    if compared:
        result.summary.append(
            wording.verdict(nested, "The range" if result.method == "full" else "Selection")[1]
        )
    result.warnings += wording.cautions(task, nested)
    if fit.n_components and fit.n_components < (setup.components or 0):
        result.warnings.append(
            f"The model has {wording.plural(fit.n_components, 'component')}, not the "
            f"{setup.components} asked for: the samples and variables allow no more."
        )
    if nested.stability < _UNSTABLE:
        result.warnings.append(
            f"The outer folds' selections overlap by only {nested.stability:.0%}, so other samples "
            "would give other variables. Read the regions, not the exact values."
        )
    result.notes += _notes(result, compared)
    result.methods_text = _methods_text(result, setup)
    result.citations = [citation] if (citation := METHODS[recipe.name].citation) else []


def _notes(result: SelectionResult, compared: bool) -> list[str]:
    model = result.model
    fits = [("The model", result.fit), ("The full spectrum's model", result.full_fit)]
    notes = [wording.cap_note(name, fit.cap) for name, fit in fits[: 1 + compared] if fit.cap]
    if model.chain.chain:
        notes.append(f"Preprocessing: {model.chain}.")
    notes += wording.conversion_notes(result.task, model.chain.chain)
    if (needed := int(model.chain.needs(model.mask).sum())) > model.mask.sum():
        notes.append(
            f"The preprocessing needs {needed:,} wavelengths to compute the {model.mask.sum():,} "
            "selected, so a sensor would have to measure beyond the selection."
        )
    if compared and result.method != "full" and not result.task.allowed.all():
        notes.append(wording.WITHIN_RANGE)
    if discarded := result.fit.details.get("n_discarded"):
        notes.append(f"{wording.plural(discarded, 'run')} of the GA failed the hold-out check.")
    return notes


def _methods_text(result: SelectionResult, setup: Setup) -> str:
    task, method = result.task, METHODS[result.method]
    parts = [wording.data_sentence(task), wording.model_sentence(task, setup)]
    if result.method != "full":
        source = f" ({method.citation})" if method.citation else ""
        parts.append(f"Variables were selected with {method.class_name}{source}.")
    parts.append(
        f"The error was estimated by nested cross-validation: all of these steps were repeated "
        f"within each of {task.n_folds} outer folds of the calibration samples, and a "
        "full-spectrum model was assessed on the same folds. Intervals are from 1,000 bootstrap "
        f"resamples of the held-out predictions. Computations used {wording.SOFTWARE}."
    )
    return " ".join(parts)
