"""What the shortcuts share."""

from collections.abc import Collection
from typing import Any, Protocol

import numpy as np


class Margins(Protocol):
    """A two-class model tied to one fold."""

    def __call__(self, columns: np.ndarray) -> np.ndarray:
        """Train on these columns, and score the test rows: above 0 means the second class."""


def changes_only(estimator: Any, allowed: Collection[str]) -> bool:
    """Whether every setting outside `allowed` has its default."""
    defaults = type(estimator)().get_params()
    settings = estimator.get_params()
    return all(k in allowed or repr(v) == repr(defaults.get(k)) for k, v in settings.items())


def own_margins(model: Any, X: np.ndarray) -> np.ndarray:
    """A fitted two-class estimator's scores: above 0 means the second class."""
    if hasattr(model, "decision_function"):
        return np.asarray(model.decision_function(X))
    if hasattr(model, "get_booster"):
        return np.asarray(model.predict(X, output_margin=True), dtype=float)
    return np.asarray(model.predict_proba(X)[:, 1] - 0.5)
