"""XGBoost's classifier on many subsets of one fold."""

from typing import Any

import numpy as np
from sklearn.base import clone

from wavesift.engine.kernels.boosting import boosted_margins
from wavesift.engine.shortcuts.base import changes_only, own_margins

_DEFAULTS: dict[str, Any] = {
    "n_estimators": 100,
    "max_depth": 6,
    "learning_rate": 0.3,
    "reg_lambda": 1,
    "min_child_weight": 1,
    "scale_pos_weight": 1,
    "max_bin": 256,
}
_HARMLESS = {"base_score", "random_state", "n_jobs", "verbosity", "eval_metric", "tree_method"}


def _settings(estimator: Any) -> dict[str, Any]:
    given = estimator.get_params()
    return _DEFAULTS | {name: given[name] for name in _DEFAULTS if given[name] is not None}


class BoostingFold:
    """Bins the columns once, at XGBoost's own cuts, for every subset."""

    @staticmethod
    def accepts(estimator: Any, n_rows: int) -> bool:
        given = _settings(estimator)
        return (
            changes_only(estimator, _HARMLESS | set(_DEFAULTS))
            and estimator.tree_method in (None, "auto", "hist")
            and 0 < given["max_depth"] <= 32
            and given["max_bin"] <= 256
            and given["min_child_weight"] > 0
        )

    def __init__(self, estimator: Any, train: np.ndarray, y: np.ndarray, test: np.ndarray) -> None:
        from xgboost import QuantileDMatrix

        given = _settings(estimator)
        X = np.vstack([train, test]).astype(np.float32)
        matrix = QuantileDMatrix(X[: len(y)], max_bin=given["max_bin"], nthread=1)
        ends, cuts = matrix.get_quantile_cut()
        self._bins = np.empty(X.shape, dtype=np.uint8)
        for j, column in enumerate(X.T):
            inner = cuts[int(ends[j]) + 1 : int(ends[j + 1]) - 1]
            self._bins[:, j] = np.searchsorted(inner, column, side="right")
        blank = clone(estimator).set_params(n_estimators=1, learning_rate=0, n_jobs=1)
        start = float(own_margins(blank.fit(train[:, :1], y), train[:1, :1])[0])
        weights = np.where(y, given["scale_pos_weight"], 1).astype(np.float32)
        names = ("learning_rate", "reg_lambda", "min_child_weight")
        tree = (int(given["max_depth"]), *(float(np.float32(given[name])) for name in names))
        self._arguments = (y.astype(np.float32), weights, start, int(given["n_estimators"]), tree)

    def __call__(self, columns: np.ndarray) -> np.ndarray:
        bins = np.ascontiguousarray(self._bins[:, columns])
        return np.asarray(boosted_margins(bins, *self._arguments))
