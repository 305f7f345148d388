"""Forward interval PLS."""

from dataclasses import KW_ONLY

import numpy as np

from wavesift.engine.models import settings
from wavesift.selectors.ipls import IntervalSelector, refine_edges
from wavesift.selectors.problem import Problem
from wavesift.selectors.windows import window_masks


@settings
class ForwardIPLS(IntervalSelector):
    """Forward iPLS: keeps adding the interval that lowers the RMSECV most.

    Parameters
    ----------
    n_intervals : int, optional
        Equal intervals: 20, or one per variable if there are fewer.
    refine : bool, default=True
        Shift and resize each interval just after it is added.
    """

    _: KW_ONLY
    refine: bool = True

    def _choose(self, problem: Problem, intervals: np.ndarray, losses: np.ndarray) -> np.ndarray:
        masks, mask = window_masks(intervals, problem.p), np.zeros(problem.p, dtype=bool)
        chosen: list[np.ndarray] = []
        while True:
            row, least = problem.scorer.best(masks | mask)
            if not least < problem.scorer.loss(mask):
                return np.array(chosen)
            chosen.append(
                refine_edges(problem, mask, intervals[row]) if self.refine else intervals[row]
            )
            mask[slice(*chosen[-1])] = True
