"""Linear discriminant analysis of many subsets, from one scatter matrix per fold."""

from collections.abc import Sequence

import numpy as np

from wavesift.engine.folds import Split
from wavesift.engine.scorer import Scorer, hit_rate

_NULL = 1e-8  # eigenvalues of the within-class correlation below this count as zero
_RIDGE = 1e-12  # makes duplicated columns solvable, and is too small to move a decision
_STORED_CELLS = 40_000_000  # above this, a subset's scatter is computed when it is asked for
_BATCH_CELLS = 2**22


def discriminants(scatter: np.ndarray, means: np.ndarray) -> np.ndarray:
    """Solve a stack of systems `scatter @ weights = means`, ignoring null directions."""
    weights = np.linalg.solve(scatter + _RIDGE * np.eye(scatter.shape[-1]), means)
    # Weights that lean on a nearly null direction are long for the separation they give.
    length, separation = (weights**2).sum(axis=(1, 2)), (weights * means).sum(axis=(1, 2))
    doubtful = ~(length * 1e-4 <= separation)
    if doubtful.any():
        values, vectors = np.linalg.eigh(scatter[doubtful])
        inverse = np.divide(1, values, out=np.zeros_like(values), where=values > _NULL)
        weights[doubtful] = (vectors * inverse[:, None]) @ (vectors.mT @ means[doubtful])
    return weights


class _Fold:
    """What one training set says about every column, in units of the within-class SD."""

    def __init__(
        self, X: np.ndarray, y: np.ndarray, split: Split, balanced: bool, stored: bool
    ) -> None:
        train, test = split
        self.classes, codes, counts = np.unique(y[train], return_inverse=True, return_counts=True)
        centre = X[train].mean(axis=0)
        rows = X[train] - centre
        means = np.stack([rows[codes == k].mean(axis=0) for k in range(len(counts))])
        rows -= means[codes]
        spread = rows.std(axis=0)
        spread[spread <= 1e-14 * np.abs(centre)] = np.inf  # a constant column gets no weight
        rows /= spread * np.sqrt(len(train))
        self.stored = stored
        self.scatter = rows.T @ rows if self.stored else np.ascontiguousarray(rows.T)
        self.means = (means / spread).T
        self.log_priors = np.zeros(len(counts)) if balanced else np.log(counts / len(train))
        self.test = np.ascontiguousarray(((X[test] - centre) / spread).T)
        self.truth = y[test]

    def predict(self, columns: np.ndarray) -> np.ndarray:
        """The class of each test row, for each row of column indices."""
        if self.stored:
            scatter = self.scatter[columns[:, :, None], columns[:, None, :]]
        else:
            scatter = self.scatter[columns] @ self.scatter[columns].mT
        means = self.means[columns]
        weights = discriminants(scatter, means)
        offsets = self.log_priors - 0.5 * (weights * means).sum(axis=1)
        scores = weights.mT @ self.test[columns] + offsets[:, :, None]
        if len(self.classes) == 2:
            return np.where(scores[:, 1] > scores[:, 0], self.classes[1], self.classes[0])
        return np.asarray(self.classes[scores.argmax(axis=1)])


class LDAScorer(Scorer):
    """Cross-validated error of linear discriminant analysis, as scikit-learn's gives it.

    Parameters
    ----------
    X : ndarray of shape (n, p)
        The variables. Columns may be constant or depend on each other.
    y : ndarray of shape (n,)
        The classes, two or more.
    splits : sequence of (ndarray, ndarray)
        The training and test rows of each fold.
    balanced : bool
        Use equal priors and the balanced error, not the class shares and the error rate.
    """

    def __init__(
        self,
        X: np.ndarray,
        y: np.ndarray,
        splits: Sequence[Split],
        *,
        balanced: bool,
    ) -> None:
        X = np.asarray(X, dtype=float)
        super().__init__(X.shape[1])
        codes = np.unique(y, return_inverse=True)[1]
        stored = X.shape[1] < len(X) or len(splits) * X.shape[1] ** 2 <= _STORED_CELLS
        self._folds = [_Fold(X, codes, split, balanced, stored) for split in splits]
        self._balanced = balanced

    def _evaluate(self, masks: np.ndarray) -> np.ndarray:
        hits = np.empty((len(masks), len(self._folds)))
        sizes = masks.sum(axis=1)
        widest = max(len(f.truth) + (0 if f.stored else f.scatter.shape[1]) for f in self._folds)
        for size in np.unique(sizes):
            rows = np.flatnonzero(sizes == size)
            step = max(1, _BATCH_CELLS // (size * (size + widest)))
            for batch in np.split(rows, range(step, len(rows), step)):
                columns = np.nonzero(masks[batch])[1].reshape(len(batch), size)
                for index, fold in enumerate(self._folds):
                    correct = fold.predict(columns) == fold.truth
                    hits[batch, index] = hit_rate(correct, fold.truth, self._balanced)
        return np.asarray(1 - hits.mean(axis=1))
