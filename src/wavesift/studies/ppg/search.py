"""Floating selection of features for one of the study's classifiers."""

from typing import Literal

import numpy as np

from wavesift.engine.lda import LDAScorer
from wavesift.engine.racing import FoldScorer
from wavesift.engine.scorer import Scorer
from wavesift.engine.shortcuts.choice import PlainFold, Splits, find_shortcut, fold_losses
from wavesift.engine.shortcuts.svm import LandmarkFold
from wavesift.ppg.classifiers import lighten, make_classifier

Search = Literal["fast", "exhaustive"]


def make_scorer(
    name: str,
    X: np.ndarray,
    y: np.ndarray,
    splits: Splits,
    *,
    balanced: bool,
    search: Search,
    seed: int,
) -> Scorer:
    """The scorer that a search asks.

    An exhaustive search fits the classifier itself to every candidate on every fold. A fast one
    fits a lighter relative and races the candidates. LDA is cheap enough to need neither.
    """
    if name == "lda":
        return LDAScorer(X, y, splits, balanced=balanced)
    fast, estimator = search == "fast", make_classifier(name, y, seed)
    if fast:
        estimator = lighten(name, estimator, min(len(train) for train, _ in splits))
    if fast and name == "svm":
        kind: type = LandmarkFold
    else:
        kind = find_shortcut(estimator, X, y, splits) or PlainFold
    losses = fold_losses(kind, estimator, X, y, splits, balanced=balanced)
    return FoldScorer(X.shape[1], losses, race=fast)
