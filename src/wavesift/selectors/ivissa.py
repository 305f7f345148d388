"""Interval variable iterative space shrinkage."""

from dataclasses import KW_ONLY

import numpy as np

from wavesift.engine.axis import runs
from wavesift.engine.models import settings
from wavesift.selectors.base import Found
from wavesift.selectors.problem import Problem
from wavesift.selectors.vissa import VISSA
from wavesift.selectors.windows import widen

_PATIENCE = 5


@settings
class IVISSA(VISSA):
    """Interval VISSA (Deng et al., 2015), built from its description in a review.

    VISSA's global step alternates with a local one: variables whose weight has reached 1 take
    in their neighbours while the RMSECV falls. The neighbours stay for good only if these
    intervals beat the population's elite. It ends when the weights settle.

    Parameters
    ----------
    n_submodels : int, default=1000
        Subsets in each population.
    elite_share : float, default=0.1
        The share of a population that sets the next weights.
    n_iterations : int, default=100
        The most populations.
    """

    n_submodels: int = 1000
    _: KW_ONLY
    elite_share: float = 0.1
    n_iterations: int = 100

    def _search(self, problem: Problem) -> Found:
        scorer, available = problem.scorer, np.ones(problem.p, dtype=bool)
        weights, history = 0.5 * available, []
        champion, lowest, stalled = ~available, np.inf, 0
        for _ in range(self.n_iterations):
            best, level, weights = self._generation(problem, weights, available)
            fixed = grown = weights == 1
            for span in runs(fixed, problem.starts):
                grown = widen(scorer, grown, span, problem.starts)
            if scorer.loss(grown) < level:
                weights[grown] = 1
            history.append(weights)
            champion = min(grown, champion, best, key=scorer.loss)
            lowest, stalled = min(lowest, level), 0 if level < lowest else stalled + 1
            if stalled == _PATIENCE or np.array_equal(weights > 0, fixed):
                break
        return Found(champion, np.mean(history, axis=0))
