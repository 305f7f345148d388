"""Backward interval PLS."""

import numpy as np

from wavesift.engine.models import settings
from wavesift.selectors.ipls import IntervalSelector
from wavesift.selectors.problem import Problem
from wavesift.selectors.windows import window_masks


@settings
class BackwardIPLS(IntervalSelector):
    """Backward iPLS (Leardi and Norgaard, 2004).

    Removes the least missed interval until one is left, and keeps the best set on that path.

    Parameters
    ----------
    n_intervals : int, optional
        Equal intervals: 20, or one per variable if there are fewer.
    """

    def _choose(self, problem: Problem, intervals: np.ndarray, losses: np.ndarray) -> np.ndarray:
        masks, mask = window_masks(intervals, problem.p), np.ones(problem.p, dtype=bool)
        left, removed = list(range(len(intervals))), []
        path = [problem.scorer.loss(mask)]
        while len(left) > 1:
            row, least = problem.scorer.best(mask & ~masks[left])
            removed.append(left.pop(row))
            mask &= ~masks[removed[-1]]
            path.append(least)
        survivors_first = left + removed[::-1]
        return intervals[survivors_first[: int(np.argmin(path[::-1])) + 1]]
