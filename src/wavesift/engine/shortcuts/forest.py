"""scikit-learn's random forest on many subsets of one fold."""

from typing import Any

import numpy as np
from sklearn.base import clone

from wavesift.engine.kernels.forest import forest_votes
from wavesift.engine.shortcuts.base import changes_only

_COUNTS = ("min_samples_split", "min_samples_leaf")
_SETTINGS = {"n_estimators", "max_depth", "max_features", "max_samples", "bootstrap", *_COUNTS}


class ForestFold:
    """Draws the bootstrap samples and sorts the columns once, for every subset."""

    @staticmethod
    def accepts(estimator: Any, n_rows: int) -> bool:
        allowed = _SETTINGS | {"class_weight", "random_state", "n_jobs"}
        whole = all(isinstance(getattr(estimator, name), int) for name in _COUNTS)
        return whole and changes_only(estimator, allowed)

    def __init__(self, estimator: Any, train: np.ndarray, y: np.ndarray, test: np.ndarray) -> None:
        n = len(y)
        blank = clone(estimator).set_params(max_features=1, n_jobs=1).fit(np.zeros((n, 1)), y)
        draws = [np.bincount(rows, minlength=n) for rows in blank.estimators_samples_]
        streams = [np.random.RandomState(tree.random_state) for tree in blank.estimators_]
        self._draws = np.array(draws, dtype=np.uint16)
        self._seeds = np.array([max(1, stream.randint(2**31 - 1)) for stream in streams])
        X = np.ascontiguousarray(np.vstack([train, test]).T, dtype=np.float32)
        row_of = np.argsort(X[:, :n], axis=1).astype(np.uint32)
        rank = np.argsort(row_of, axis=1).astype(np.uint32)
        self._data = (X, rank, np.take_along_axis(X, row_of, axis=1), row_of)
        self._y, self._estimator = y.astype(float), estimator

    def __call__(self, columns: np.ndarray) -> np.ndarray:
        forest = self._estimator
        tries = _columns_tried(forest.max_features, len(columns))
        depth = int(forest.max_depth or len(self._y))
        shape = (tries, depth, forest.min_samples_split, forest.min_samples_leaf)
        data = tuple(np.ascontiguousarray(part[columns]) for part in self._data)
        return np.asarray(forest_votes(data, self._y, self._draws, self._seeds, shape) - 0.5)


def _columns_tried(setting: str | float | None, q: int) -> int:
    if isinstance(setting, str):
        return max(1, int(np.sqrt(q) if setting == "sqrt" else np.log2(q)))
    if isinstance(setting, float):
        return max(1, int(setting * q))
    return int(setting or q)
