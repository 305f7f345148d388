"""Scoring subsets one fold at a time, so that a search can drop the hopeless ones early."""

from collections.abc import Callable, Sequence

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs

from wavesift.engine.parallel import single_threaded_blas
from wavesift.engine.scorer import Scorer

FoldLoss = Callable[[np.ndarray], float]


class FoldScorer(Scorer):
    """The mean over folds of a loss that takes a model fit to compute.

    Parameters
    ----------
    n_features : int
        The number of columns.
    folds : sequence of callable
        For each fold, a function from column indices to the loss on its test rows.
    race : bool
        Let `best` keep only the better half of its candidates after each fold. That takes about
        two fits per candidate, however many folds there are, and can miss a narrow winner.
    n_jobs : int, optional
        The number of threads.
    """

    def __init__(
        self,
        n_features: int,
        folds: Sequence[FoldLoss],
        *,
        race: bool = False,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(n_features)
        self._folds, self._race, self._n_jobs = folds, race, n_jobs
        self._losses: dict[bytes, np.ndarray] = {}

    def _evaluate(self, masks: np.ndarray) -> np.ndarray:
        return self._mean_loss(masks, len(self._folds))

    def best(self, masks: np.ndarray) -> tuple[int, float]:
        masks = self._as_masks(masks)
        alive = np.arange(len(masks))
        for n_folds in range(1, len(self._folds)) if self._race and masks.any(1).all() else ():
            order = np.argsort(self._mean_loss(masks[alive], n_folds), kind="stable")
            alive = np.sort(alive[order[: max(2, (len(alive) + 1) // 2)]])
        row, loss = super().best(masks[alive])
        return int(alive[row]), loss

    def _mean_loss(self, masks: np.ndarray, n_folds: int) -> np.ndarray:
        """The mean loss of each subset on the first folds."""
        blank = np.full(len(self._folds), np.nan)
        losses = [self._losses.setdefault(np.packbits(m).tobytes(), blank.copy()) for m in masks]
        due = [(i, f) for f in range(n_folds) for i, row in enumerate(losses) if np.isnan(row[f])]
        fits = [(self._folds[fold], np.flatnonzero(masks[i])) for i, fold in due]
        with single_threaded_blas():
            if effective_n_jobs(self._n_jobs) == 1 or len(fits) < 2:
                found = [loss(columns) for loss, columns in fits]
            else:
                pool = Parallel(self._n_jobs, require="sharedmem")
                found = pool(delayed(loss)(columns) for loss, columns in fits)
        for (i, fold), loss in zip(due, found, strict=True):
            losses[i][fold] = loss
        return np.asarray(np.array(losses)[:, :n_folds].mean(axis=1))
