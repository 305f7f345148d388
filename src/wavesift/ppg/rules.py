"""Fitted classifiers as plain numbers, which score new rows without the library that fitted them.

A rule is a dict of lists. Its score is above 0 for the positive class.
"""

import json
from typing import Any

import numpy as np

from wavesift.engine.gaussian import kernel_gamma, kernel_sums
from wavesift.engine.trees import leaves

Rule = dict[str, Any]


def rule_of(name: str, model: Any, X: np.ndarray) -> Rule:
    """The rule of one of the study's classifiers, fitted on `X`."""
    if name == "lda":
        return {"kind": "linear", "weights": model.coef_[0].tolist()} | _offset(model)
    if name == "svm":
        return {
            "kind": "kernel",
            "gamma": kernel_gamma(model.gamma, X),
            "vectors": model.support_vectors_.tolist(),
            "weights": model.dual_coef_[0].tolist(),
        } | _offset(model)
    if name == "rf":
        trees = [_forest_tree(each.tree_, len(model.estimators_)) for each in model.estimators_]
        return {"kind": "trees", "trees": trees, "offset": -0.5}
    saved = json.loads(model.get_booster().save_raw("json"))["learner"]["gradient_booster"]
    trees = [_boosted_tree(tree) for tree in saved["model"]["trees"]]
    start = float(np.log(model.base_score / (1 - model.base_score)))
    return {"kind": "trees", "trees": trees, "offset": start}


def _offset(model: Any) -> Rule:
    return {"offset": float(model.intercept_[0])}


def _forest_tree(tree: Any, n_trees: int) -> Rule:
    leaf, shares = tree.children_left < 0, tree.value[:, 0]
    votes = shares[:, 1] / shares.sum(axis=1) / n_trees
    return {
        "left": tree.children_left.tolist(),
        "right": tree.children_right.tolist(),
        "feature": np.where(leaf, 0, tree.feature).tolist(),
        "value": np.where(leaf, votes, tree.threshold).tolist(),
    }


def _boosted_tree(tree: Rule) -> Rule:
    value = np.array(tree["split_conditions"], dtype=np.float32)
    below = np.nextafter(value, np.float32(-np.inf))  # XGBoost goes left on <, and a rule on <=
    return {
        "left": tree["left_children"],
        "right": tree["right_children"],
        "feature": tree["split_indices"],
        "value": np.where(np.array(tree["left_children"]) < 0, value, below).tolist(),
    }


def apply_rule(rule: Rule, X: np.ndarray) -> np.ndarray:
    """The score of each row. Raises ValueError or LookupError if the rule is malformed."""
    if rule["kind"] == "linear":
        scores = X @ np.array(rule["weights"], dtype=float)
    elif rule["kind"] == "kernel":
        vectors, weights = (np.array(rule[key], dtype=float) for key in ("vectors", "weights"))
        scores = kernel_sums(X, vectors, float(rule["gamma"]), weights)
    elif rule["kind"] == "trees":
        single = X.astype(np.float32)
        scores = np.sum([_leaf_values(tree, single) for tree in rule["trees"]], axis=0)
    else:
        raise ValueError(f"unknown kind of rule '{rule['kind']}'")
    return np.asarray(scores + float(rule["offset"]))


def _leaf_values(tree: Rule, X: np.ndarray) -> np.ndarray:
    value, children = np.array(tree["value"], float), np.column_stack([tree["left"], tree["right"]])
    if not np.isfinite(value).all():
        raise ValueError("a tree holds something other than numbers")
    nodes = leaves(X, np.zeros(1), children, np.array(tree["feature"]), value)
    return np.asarray(value[nodes[:, 0]])
