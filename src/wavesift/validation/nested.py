"""Nested validation: everything that learns is fitted afresh inside each outer fold."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone, is_classifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.utils.validation import check_X_y, has_fit_parameter

from wavesift.engine import inputs
from wavesift.engine.folds import make_folds
from wavesift.engine.groups import group_codes, identical_rows, merge_groups
from wavesift.engine.models import PLS, PLSDA
from wavesift.engine.parallel import run_tasks
from wavesift.errors import InputError
from wavesift.validation import metrics
from wavesift.validation.statistics import mean_jaccard


@dataclass(frozen=True, eq=False, repr=False)
class NestedResult:
    """Predictions of rows that played no part in the model that predicted them.

    Attributes
    ----------
    y, predictions, folds : ndarray
        The target, the prediction and the outer fold of each held-out row.
    rows : ndarray
        Which rows of X those are: all of them in order, for folds that test each row once.
    groups : ndarray or None
        Their replicate groups.
    classes : bool
        Whether the target is a class.
    supports : ndarray of shape (folds, p) or None
        What each fold selected.
    full_spectrum : NestedResult or None
        The same for a model of all variables, on the same folds.
    """

    y: np.ndarray
    predictions: np.ndarray
    folds: np.ndarray
    rows: np.ndarray
    groups: np.ndarray | None
    classes: bool
    supports: np.ndarray | None = None
    full_spectrum: "NestedResult | None" = None

    @classmethod
    def pool(
        cls, y: np.ndarray, groups: np.ndarray | None, tests: Any, predictions: Any, **rest: Any
    ) -> "NestedResult":
        """Join the `predictions` of each fold's `tests` rows."""
        rows = np.concatenate(tests)
        folds = np.repeat(np.arange(len(tests)), [len(test) for test in tests])
        order = np.argsort(rows, kind="stable")
        rows, pooled = rows[order], np.concatenate(predictions)[order]
        return cls(
            y[rows], pooled, folds[order], rows, None if groups is None else groups[rows], **rest
        )

    @property
    def nested_rmse(self) -> float:
        """The root mean squared error; NaN for classes."""
        return np.nan if self.classes else metrics.rmse(self.y, self.predictions)

    @property
    def nested_r2(self) -> float:
        """The share of the variance that was predicted; NaN for classes."""
        return np.nan if self.classes else metrics.r2(self.y, self.predictions)

    @property
    def nested_balanced_accuracy(self) -> float:
        """The mean per cent of each class that was recognised; NaN for numbers."""
        return metrics.balanced_accuracy(self.y, self.predictions) if self.classes else np.nan

    @property
    def nested_accuracy(self) -> float:
        """The per cent of rows that were recognised; NaN for numbers."""
        return 100 * float(np.mean(self.y == self.predictions)) if self.classes else np.nan

    @property
    def stability(self) -> float:
        """The mean overlap (Jaccard index) of the folds' selections."""
        return np.nan if self.supports is None else mean_jaccard(self.supports)

    def interval(self) -> tuple[float, float]:
        """A 95% bootstrap interval of the RMSE, or of the balanced accuracy."""
        return metrics.Resampler(self.y, self.groups, self.classes).interval(self.predictions)

    def advantage(self, rival: np.ndarray) -> tuple[float, float]:
        """A 95% interval of the gain over other predictions of the same rows."""
        return metrics.Resampler(self.y, self.groups, self.classes).advantage(
            self.predictions, rival
        )

    def to_dict(self) -> dict[str, Any]:
        """The figures, by name."""
        names = ("balanced_accuracy", "accuracy") if self.classes else ("rmse", "r2")
        figures: dict[str, Any] = {
            f"nested_{name}": getattr(self, f"nested_{name}") for name in names
        }
        figures["nested_interval"] = self.interval()
        if self.full_spectrum is not None:
            figures["full_spectrum"] = self.full_spectrum.to_dict()
        return figures

    def to_frame(self) -> pd.DataFrame:
        """Each held-out row with its fold, its target and its prediction."""
        columns = {"row": self.rows, "fold": self.folds, "measured": self.y}
        return pd.DataFrame(columns | {"predicted": self.predictions})

    def __repr__(self) -> str:
        def figure(result: NestedResult) -> str:
            if result.classes:
                return f"balanced accuracy {result.nested_balanced_accuracy:.1f}%"
            return f"RMSE {result.nested_rmse:.4g}, R2 {result.nested_r2:.3f}"

        rival = f" (full spectrum: {figure(self.full_spectrum)})" if self.full_spectrum else ""
        return f"Nested {figure(self)}{rival}"


def nested_validate(
    estimator: Any,
    X: Any,
    y: Any,
    groups: Any = None,
    *,
    cv: Any = 5,
    baseline: Any = None,
    n_jobs: int | None = None,
) -> NestedResult:
    """Estimate the error on new samples, repeating the whole fit inside each outer fold.

    Parameters
    ----------
    estimator : selector, pipeline or estimator
        A selector on its own is followed by the model that its search assumed.
    X : array-like of shape (n, p)
    y : array-like of shape (n,)
    groups : array-like of shape (n,), optional
        Labels of replicates. They reach the outer folds and every step whose `fit` takes
        `groups`, and the folds of a `GridSearchCV`. Identical rows are always kept together.
    cv : int, splitter or iterable, default=5
        The outer folds, as for `PLSScorer`.
    baseline : estimator, optional
        The full-spectrum model: `PLS()` or `PLSDA()`, with up to 25 components.
    n_jobs : int, optional
        Threads that share the folds.

    Returns
    -------
    NestedResult
    """
    axis, (values, y) = inputs.axis_of(X), check_X_y(X, y, dtype=np.float64)
    steps = _steps(estimator)
    decides = getattr(steps[-1], "is_classification", lambda y: is_classifier(steps[-1]))
    classes = bool(decides(y))
    key = inputs.class_codes(y)[1] if classes else (y := inputs.numeric_target(y))
    if key.min() == key.max():
        raise InputError(f"y is {y[0]} in every row, so there is nothing to predict.")
    codes = merge_groups(group_codes(groups, len(y)), identical_rows(values))
    folds = list(make_folds(cv, key, codes))
    baseline = (PLSDA() if classes else PLS()) if baseline is None else baseline
    table = X if isinstance(X, pd.DataFrame) and axis is None else values
    shared = (steps, _steps(baseline), table, y, codes, axis)
    outcomes = run_tasks(_fold, folds, *shared, n_jobs=n_jobs, label="Outer folds")
    tests = [test for _, test in folds]
    predictions, supports, rivals = zip(*outcomes, strict=True)
    return NestedResult.pool(
        y,
        codes,
        tests,
        predictions,
        classes=classes,
        supports=None if supports[0] is None else np.array(supports),
        full_spectrum=NestedResult.pool(y, codes, tests, rivals, classes=classes),
    )


def _steps(estimator: Any) -> list[Any]:
    if not isinstance(estimator, Pipeline):
        return [estimator]
    parts = [step for _, step in estimator.steps if step not in (None, "passthrough")]
    return [step for part in parts for step in _steps(part)]


def _fold(
    split: tuple[np.ndarray, np.ndarray],
    steps: list[Any],
    baseline: list[Any],
    X: Any,
    y: np.ndarray,
    groups: np.ndarray,
    axis: np.ndarray | None,
) -> tuple[np.ndarray, np.ndarray | None, np.ndarray]:
    train, test = split
    rows = X.iloc if isinstance(X, pd.DataFrame) else X
    model, rival = (_fit(s, rows[train], y[train], groups[train], axis) for s in (steps, baseline))
    masks = [step.get_support() for _, step in model.steps if hasattr(step, "get_support")]
    support = masks[0] if masks and len(masks[0]) == X.shape[1] else None
    return np.ravel(model.predict(rows[test])), support, np.ravel(rival.predict(rows[test]))


def _fit(
    steps: list[Any], X: Any, y: np.ndarray, groups: np.ndarray, axis: np.ndarray | None
) -> Any:
    """Fit step by step. scikit-learn's own pipeline would drop the groups without a word."""
    fitted = []
    for position, step in enumerate(map(clone, steps), start=1):
        extras = {"groups": groups} if has_fit_parameter(step, "groups") else {}
        if axis is not None and len(axis) == X.shape[1] and has_fit_parameter(step, "axis"):
            extras["axis"] = axis
        if hasattr(step, "refit"):  # GridSearchCV and its kin
            key = inputs.class_codes(y)[1] if inputs.holds_classes(y) else y
            step.cv = list(make_folds(step.cv or 5, key, groups))
        fitted.append(step.fit(X, y, **extras))
        if position < len(steps):
            X = step.transform(X)
        elif hasattr(step, "fit_model"):
            fitted.append(step.fit_model(step.transform(X), y, groups))
    return make_pipeline(*fitted)
