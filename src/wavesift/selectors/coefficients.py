"""Selection by the size of the autoscaled coefficients."""

from dataclasses import KW_ONLY
from typing import ClassVar

import numpy as np

from wavesift.engine.folds import HOLDOUT_SHARE, y_block_holdouts
from wavesift.engine.models import settings
from wavesift.selectors.base import Found, Selector
from wavesift.selectors.problem import Problem
from wavesift.selectors.ranking import best_prefix, rank, turns_of


@settings
class Coefficients(Selector):
    """The beta method (Garrido Frenich et al., 1995).

    Ranks variables by their coefficients in a model of the autoscaled spectra, and keeps the top
    k with the least RMSECV.

    Parameters
    ----------
    n_resamples : int, default=200
        Monte Carlo resamples behind the histograms of three coefficients. They choose nothing.

    Attributes
    ----------
    details_ : dict
        `resampled` holds the autoscaled coefficients, for X and y of unit SD, of the
        `resampled_columns`: the highest ranked, and those a tenth and half of the way down.
    """

    score_name: ClassVar[str] = "Size of the autoscaled coefficient"
    needs_coefficients: ClassVar[bool] = True
    stochastic: ClassVar[bool] = False
    bounds: ClassVar[dict[str, tuple[float, float]]] = {"n_resamples": (0, 10**4)}

    _: KW_ONLY
    n_resamples: int = 200

    def _search(self, problem: Problem) -> Found:
        scaled, everything = problem.new_scorer(scale=True), problem.everything
        components, spread = scaled.components(everything), scaled.responses.std(ddof=1)
        scores = scaled.importance(everything, components) / spread
        mask, details = best_prefix(problem.scorer, turns_of(scores))
        if self.n_resamples:
            shown = rank(scores)[[0, problem.p // 10, problem.p // 2]]
            folds = y_block_holdouts(
                problem.y, problem.groups, HOLDOUT_SHARE, self.n_resamples, problem.rng
            )
            b = problem.new_scorer(folds, components, scale=True).coefficients(
                everything, components, None
            )
            details["resampled"] = (
                b[:, 0, shown] * scaled.data[:, shown].std(axis=0, ddof=1) / spread
            )
            details["resampled_columns"] = np.array(shown)
        return Found(mask, scores, details)
