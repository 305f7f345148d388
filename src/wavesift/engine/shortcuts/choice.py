"""Choosing how a two-class estimator is fitted to the subsets of each fold."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from wavesift.engine.folds import Split
from wavesift.engine.lda import LDAScorer
from wavesift.engine.racing import FoldLoss, FoldScorer
from wavesift.engine.scorer import Scorer, hit_rate
from wavesift.engine.shortcuts.base import Margins, changes_only, own_margins
from wavesift.engine.shortcuts.boosting import BoostingFold
from wavesift.engine.shortcuts.forest import ForestFold
from wavesift.engine.shortcuts.svm import SVCFold

Splits = Sequence[Split]

_SHORTCUTS: dict[tuple[str, str], Any] = {
    ("sklearn", "SVC"): SVCFold,
    ("sklearn", "RandomForestClassifier"): ForestFold,
    ("xgboost", "XGBClassifier"): BoostingFold,
}
_TRIAL_COLUMNS = 6
_MOST_CELLS = 50_000_000  # each fold keeps its own copy of the data
_TOLERANCE = 0.01  # an SVM is solved only to within about 0.001; the trees agree exactly


class PlainFold:
    """No shortcut: the estimator itself."""

    def __init__(self, estimator: Any, train: np.ndarray, y: np.ndarray, test: np.ndarray) -> None:
        self._estimator, self._train, self._y, self._test = estimator, train, y, test

    def __call__(self, columns: np.ndarray) -> np.ndarray:
        model = clone(self._estimator).fit(self._train[:, columns], self._y)
        return own_margins(model, self._test[:, columns])


def classifier_scorer(
    estimator: Any, X: np.ndarray, y: np.ndarray, splits: Splits, *, n_jobs: int | None = None
) -> Scorer | None:
    """A fast scorer of this classifier's mean error rate over the folds, if there is one."""
    if not all(len(test) for _, test in splits):
        return None
    if type(estimator) is LinearDiscriminantAnalysis and changes_only(estimator, ["n_components"]):
        return LDAScorer(X, y, splits, balanced=False)
    kind = find_shortcut(estimator, X, y, splits)
    if kind is None:
        return None
    losses = fold_losses(kind, estimator, X, y, splits, balanced=False)
    return FoldScorer(X.shape[1], losses, n_jobs=n_jobs)


def find_shortcut(estimator: Any, X: np.ndarray, y: np.ndarray, splits: Splits) -> Any | None:
    """The class that fits `estimator` faster with the same outcome, or None. `y` is 0 or 1."""
    kind = _SHORTCUTS.get((type(estimator).__module__.split(".")[0], type(estimator).__name__))
    two_classes = all(np.array_equal(np.unique(y[train]), [0, 1]) for train, _ in splits)
    largest = max(len(train) for train, _ in splits)
    if kind is None or not two_classes or not kind.accepts(estimator, largest):
        return None
    if len(splits) * X.size > _MOST_CELLS:
        return None
    estimator = clone(estimator).set_params(random_state=0)
    (train, test), X = splits[0], X[:, :: max(1, X.shape[1] // _TRIAL_COLUMNS)]
    fast, plain = (
        each(estimator, X[train], y[train], X[test])(np.arange(X.shape[1]))
        for each in (kind, PlainFold)
    )
    return kind if np.allclose(fast, plain, rtol=0, atol=_TOLERANCE) else None


def fold_losses(
    kind: Any, estimator: Any, X: np.ndarray, y: np.ndarray, splits: Splits, *, balanced: bool
) -> list[FoldLoss]:
    """For each fold, the error rate or the balanced error as a function of the columns."""
    return [
        partial(_loss, kind(estimator, X[train], y[train], X[test]), y[test], balanced)
        for train, test in splits
    ]


def _loss(margins: Margins, truth: np.ndarray, balanced: bool, columns: np.ndarray) -> float:
    return 1 - float(hit_rate((margins(columns) > 0) == truth, truth, balanced))
