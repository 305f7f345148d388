"""Fitted models as plain arrays, which predict with NumPy alone."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from wavesift.engine.gaussian import kernel_sums
from wavesift.engine.trees import leaves


@dataclass(frozen=True, eq=False)
class Linear:
    """x . coefficients + intercept. For classes, a row of coefficients and an intercept each."""

    coefficients: np.ndarray
    intercept: np.ndarray

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return np.asarray(X @ self.coefficients.T + self.intercept)


@dataclass(frozen=True, eq=False)
class Kernel:
    """Support vector regression: sum of weights * exp(-|(x - vector) / widths|^2), + intercept."""

    vectors: np.ndarray
    widths: np.ndarray
    weights: np.ndarray
    intercept: np.ndarray

    def __call__(self, X: np.ndarray) -> np.ndarray:
        sums = kernel_sums(X / self.widths, self.vectors / self.widths, 1.0, self.weights)
        return np.asarray(sums + self.intercept)


@dataclass(frozen=True, eq=False)
class Forest:
    """The mean of trees, whose nodes share one numbering. A leaf has -1 for both children."""

    roots: np.ndarray
    columns: np.ndarray
    thresholds: np.ndarray
    children: np.ndarray
    values: np.ndarray

    def __call__(self, X: np.ndarray) -> np.ndarray:
        nodes = leaves(X, self.roots, self.children, self.columns, self.thresholds)
        return np.asarray(self.values[nodes].mean(axis=1))


Predictor = Linear | Kernel | Forest
PREDICTORS: dict[str, type[Predictor]] = {"linear": Linear, "kernel": Kernel, "forest": Forest}
MODELS = ("pls", "pcr", "svr", "rf")


def make_estimator(name: str, seed: int) -> Any:
    """The scikit-learn estimator behind one of `MODELS`. None stands for PLS."""
    if name == "pcr":
        from wavesift.engine.models import PCR

        return PCR()
    if name == "rf":
        from sklearn.ensemble import RandomForestRegressor

        return RandomForestRegressor(50, max_features=1 / 3, random_state=seed)
    if name == "svr":
        from sklearn.compose import TransformedTargetRegressor
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import StandardScaler
        from sklearn.svm import SVR

        machine = make_pipeline(StandardScaler(), SVR(C=30.0, epsilon=0.05, gamma="auto"))
        return TransformedTargetRegressor(
            machine, transformer=StandardScaler(), check_inverse=False
        )
    return None


def export(model: Any) -> dict[str, Any]:
    """A fitted estimator as plain data: its `kind`, and the fields of that predictor."""
    if hasattr(model, "coef_"):
        return {
            "kind": "linear",
            "coefficients": model.coef_,
            "intercept": np.array(model.intercept_),
        }
    if hasattr(model, "regressor_"):
        (scaler, machine), target = model.regressor_, model.transformer_
        return {
            "kind": "kernel",
            "vectors": machine.support_vectors_ * scaler.scale_ + scaler.mean_,
            "widths": scaler.scale_ * np.sqrt(len(scaler.scale_)),
            "weights": machine.dual_coef_[0] * target.scale_[0],
            "intercept": np.array(machine.intercept_[0] * target.scale_[0] + target.mean_[0]),
        }
    trees = [member.tree_ for member in model.estimators_]
    roots = np.cumsum([0] + [tree.node_count for tree in trees[:-1]])
    links = [np.column_stack([tree.children_left, tree.children_right]) for tree in trees]
    return {
        "kind": "forest",
        "roots": roots,
        "columns": np.concatenate([tree.feature.clip(0) for tree in trees]),
        "thresholds": np.concatenate([tree.threshold for tree in trees]),
        "children": np.vstack(
            [np.where(own < 0, -1, own + root) for own, root in zip(links, roots, strict=True)]
        ),
        "values": np.concatenate([tree.value.ravel() for tree in trees]),
    }


def predictor_from(data: dict[str, Any]) -> Predictor:
    """The predictor that `export` described. Other keys are ignored."""
    kind = PREDICTORS[data["kind"]]
    return kind(*(finite_array(data[name], name) for name in kind.__dataclass_fields__))


def finite_array(data: Any, name: str) -> np.ndarray:
    """Stored numbers as an array. Anything else raises ValueError."""
    values = np.array(data)
    if values.dtype.kind not in "iuf" or not np.isfinite(values).all():
        raise ValueError(f"'{name}' holds something other than numbers")
    return values.astype(float)
