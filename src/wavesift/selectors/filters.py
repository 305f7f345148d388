"""Filters: a score for each variable from one model of the whole spectrum."""

from typing import ClassVar

import numpy as np

from wavesift.engine.models import settings
from wavesift.selectors.base import Found, Selector
from wavesift.selectors.problem import Problem
from wavesift.selectors.ranking import best_prefix, turns_of


@settings
class Filter(Selector):
    """Keeps the variables above a threshold, or else the top k with the least RMSECV."""

    needs_coefficients: ClassVar[bool] = True
    stochastic: ClassVar[bool] = False
    bounds: ClassVar[dict[str, tuple[float, float]]] = {"threshold": (0.0, np.inf)}

    threshold: float | None = None

    def _measure(self, X: np.ndarray, path: np.ndarray) -> np.ndarray:
        """Scores from preprocessed X and one response's coefficients at 1, 2, ... components."""
        raise NotImplementedError

    def _search(self, problem: Problem) -> Found:
        scorer, everything = problem.linear, problem.everything
        X = scorer.data
        paths = scorer.path(everything, scorer.components(everything)).swapaxes(0, 1)
        if scorer.scale:
            paths *= X.std(axis=0, ddof=1)
            X = scorer.preprocessed(np.arange(len(X)))[0]
        scores = np.max([self._measure(X, path) for path in paths], axis=0)
        if self.threshold is None:
            mask, curve = best_prefix(scorer, turns_of(scores))
            return Found(mask, scores, curve)
        return Found(scores > self.threshold, scores, {"threshold": self.threshold})


@settings
class VIP(Filter):
    """Variable importance in projection (Wold, 1993).

    Parameters
    ----------
    threshold : float, default=1.0
        Keep the variables above it. With none, keep the top k with the least RMSECV.
    """

    score_name: ClassVar[str] = "VIP"

    threshold: float | None = 1.0

    def _measure(self, X: np.ndarray, path: np.ndarray) -> np.ndarray:
        steps = np.diff(path, axis=0, prepend=0).T
        explained = np.sum((X @ steps) ** 2, axis=0)
        weights = np.linalg.qr(steps)[0]  # the steps span what the NIPALS weights span
        return np.asarray(np.sqrt(X.shape[1] * weights**2 @ explained / (explained.sum() or 1.0)))


@settings
class SelectivityRatio(Filter):
    """Selectivity ratio (Rajalahti et al., 2009): how much of a variable follows the prediction.

    Parameters
    ----------
    threshold : float, optional
        Keep the variables above it. By default, keep the top k with the least RMSECV.
    """

    score_name: ClassVar[str] = "Selectivity ratio"

    def _measure(self, X: np.ndarray, path: np.ndarray) -> np.ndarray:
        projection = X @ path[-1]
        explained = (projection @ X) ** 2 / (projection @ projection or 1.0)
        whole = np.einsum("ij,ij->j", X, X)
        return np.asarray(explained / np.maximum(whole - explained, 1e-15 * whole + 1e-300))
