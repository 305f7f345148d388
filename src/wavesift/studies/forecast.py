"""Saying beforehand when a study will take long."""

import time
from collections import Counter

import numpy as np
from sklearn.base import clone

from wavesift import progress
from wavesift.engine.parallel import single_threaded_blas
from wavesift.selectors.ranking import as_mask
from wavesift.studies.recipe import Recipe
from wavesift.studies.task import Task

_WORTH_SAYING = 60.0
#: Below this many multiplications, PLS finishes within a minute and nothing is timed.
_SURELY_QUICK = 1e11
_TRIAL_SECONDS = 0.3


def announce_long_wait(task: Task, fits: list[Recipe], workers: int) -> None:
    """Time a few subsets of the size that each search will meet, and announce a long total."""
    loads = {recipe: recipe.selector.workload(int(recipe.columns.sum())) for recipe in set(fits)}
    steps = 10 * len(task.calibration) * sum(loads[r][0] * (loads[r][1] + 30) for r in fits)
    quick = steps < _SURELY_QUICK and all(recipe.selector.estimator is None for recipe in loads)
    seconds = 0.0
    for recipe, count in Counter(fits).items():
        rows = len(task.calibration) * (1 - 1 / max(task.n_folds, 2))  # most fits leave a fold out
        seconds += count * recipe.selector.other_seconds(int(rows), int(recipe.columns.sum()))
        if not quick and loads[recipe][0] > 1:
            seconds += count * loads[recipe][0] * _seconds_per_subset(task, recipe, *loads[recipe])
    if (seconds := seconds / workers) > _WORTH_SAYING:
        span = f"{seconds / 3600:.1f} hours" if seconds > 5400 else f"{seconds / 60:.0f} min"
        progress.announce(
            f"This is expected to take about {span}. If interrupted, the same command resumes. "
            "A narrower --range or another method would be quicker."
        )


def _seconds_per_subset(task: Task, recipe: Recipe, count: float, size: float) -> float:
    rows, rng = task.calibration, np.random.default_rng(0)
    X = task.part(rows, recipe.columns).values
    scorer = clone(recipe.selector).pose(X, task.y[rows], task.groups[rows]).scorer
    scorer.handle(min(int(count), 10**4), size)
    p, done = X.shape[1], 0
    with single_threaded_blas():
        start = time.perf_counter()
        while done == 0 or (time.perf_counter() - start < _TRIAL_SECONDS and done < 500):
            masks = [
                as_mask(rng.choice(p, int(np.clip(size, 1, p)), replace=False), p)
                for _ in range(done + 1)
            ]
            scorer.score(np.array(masks))
            done += len(masks)
        return (time.perf_counter() - start) / done
