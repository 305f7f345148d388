"""The default method: a committee of models, distilled onto the variables that it leans on."""

from dataclasses import KW_ONLY
from typing import Any, ClassVar

import numpy as np
from sklearn.base import RegressorMixin, clone

from wavesift.engine import inputs
from wavesift.engine.axis import runs
from wavesift.engine.components import ComponentScorer
from wavesift.engine.folds import Folds, make_folds
from wavesift.engine.models import FULL_CAP, ComponentModel, discriminant, settings
from wavesift.engine.scaling import root_mean_square
from wavesift.selectors.base import Found, Selector
from wavesift.selectors.consensus_committee import (
    MEMBERS,
    Committee,
    Verdict,
    convene,
    expected_seconds,
    rungs,
)
from wavesift.selectors.problem import Problem

_MOST_FOLDS = 10
#: Keeping every variable costs as much as this rise in the log of the squared error.
_PRICE = 0.2
#: A smaller selection may never be expected to raise the full spectrum's RMSE by more than this.
_MOST_LOSS = 1.02
#: A component must lower the log of the squared error by this much.
_COMPONENT_PRICE = 0.001
#: How far a held-out row's target moves from the committee's prediction to the measured value.
_TRUTH = 1 / 3


@settings
class Consensus(RegressorMixin, Selector):
    """Stable intervals, and a final model on them, from a committee of models.

    Three ridge regressions learn where the relevant lines, narrow bands and broad bands lie.
    With plain ridge, and PLS on the full spectrum and on a shortlist, they form a committee,
    weighted by cross-validated error. The selection is the fewest variables on which one PLS
    model can reproduce the committee's predictions of held-out rows. That model is the final
    one, so this selector can also `predict`. Nothing in it is random.

    Parameters
    ----------
    n_iterations : int, default=20
        Rounds of learning the relevance. Fewer are quicker and give broader intervals.
    max_components : int, optional
        A hard cap on components. By default the count is learned, up to 25.

    Attributes
    ----------
    scores_ : ndarray of shape (p,)
        How often each variable was selected, over the folds and the fit on all rows.
    stability_ : ndarray of shape (intervals,)
        The mean of that frequency in each of `intervals_`.
    model_ : PLS, PCR or PLSDA
        The final model, which predicts from the selected columns.
    max_components_ : int
        The cap on components that was learned.
    details_ : dict
        `members` with their `votes` and `member_rmsecv`; each variable's `relevance`; the
        expected RMSECV (`prefix_losses`) at each of `prefix_sizes`; and `stability`.
    """

    score_name: ClassVar[str] = "Selection frequency"
    needs_coefficients: ClassVar[bool] = True
    stochastic: ClassVar[bool] = False
    parallel: ClassVar[bool] = True
    bounds: ClassVar[dict[str, tuple[float, float]]] = {"n_iterations": (1, 1000)}

    n_iterations: int = 20
    _: KW_ONLY
    max_components: int | None = None  # type: ignore[assignment]

    def workload(self, p: int) -> tuple[float, float]:
        return self._n_folds() * 2 * rungs(p).sum() / p, p

    def other_seconds(self, n: int, p: int) -> float:
        return expected_seconds(n, p, self._n_folds(), self.n_iterations)

    def _n_folds(self) -> int:
        return min(self.cv, _MOST_FOLDS) if isinstance(self.cv, int) else _MOST_FOLDS

    def final_model(self, classes: bool = False) -> Any:
        model = super().final_model(classes)
        if isinstance(model, ComponentModel) and self.max_components is None:
            model.max_components = FULL_CAP
        return model

    def predict(self, X: Any) -> np.ndarray:
        """Predict the target, or the class, of each row of the full-width X."""
        selected = inputs.new_data(self, X)[:, self.support_]
        return np.asarray(self.model_.predict(selected))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """R2, or for classes the accuracy."""
        selected = inputs.new_data(self, X)[:, self.support_]
        return float(self.model_.score(selected, y, sample_weight))

    def _search(self, problem: Problem) -> Found:
        scorer = _base_scorer(problem)
        committee = convene(problem, scorer, self.n_iterations)
        sizes = rungs(problem.p)
        ladders = committee.ladders(sizes)

        def judge(masks: list[np.ndarray]) -> np.ndarray:
            sums = _expected_errors(problem, scorer, committee, problem.everything, masks)
            return np.asarray(sums[:, -1] if _is_fixed(problem) else sums.min(axis=1))

        errors, full_spectrum = judge(ladders), committee.errors[MEMBERS.index("full spectrum")]
        rung = _best_rung(errors, sizes / problem.p, full_spectrum)
        selections = np.array([ladder[rung] for ladder in ladders])
        # The final ranking differs from the folds', and may need more to keep their promise.
        for mask in ladders[-1][rung:]:
            if judge([mask[None]] * len(ladders))[0] <= _MOST_LOSS**2 * errors[rung]:
                selections[-1] = mask
                break
        details = {
            "members": np.array(MEMBERS[: len(committee.votes)]),
            "votes": committee.votes,
            "member_rmsecv": scorer.unit * np.sqrt(committee.errors / scorer.n_held),
            "relevance": committee.verdicts[-1].relevance,
            "prefix_sizes": sizes,
            "prefix_losses": scorer.unit * np.sqrt(errors / scorer.n_held),
        }
        self._pending = scorer, committee
        return Found(selections[-1], selections.mean(axis=0), details, len(sizes) * len(ladders))

    def _finish(self, problem: Problem) -> None:
        scorer, committee = self._pending
        del self._pending  # it holds the data
        columns = np.flatnonzero(self.support_)
        self.model_ = _distil(problem, scorer, committee, columns)
        if problem.n_classes:
            self.model_.classes_ = self._classes
        self.max_components_ = self.model_.n_components_
        spans = runs(self.support_, problem.starts)
        spans.sort(key=lambda span: sorted(problem.axis[[span[0], span[1] - 1]]))
        self.stability_ = np.array([self.scores_[start:stop].mean() for start, stop in spans])
        self.details_["stability"] = self.stability_


def _base_scorer(problem: Problem) -> ComponentScorer:
    """The scorer of the full spectrum. Leave-one-out and the like give way to ten folds."""
    if len(make_folds(problem.cv, problem.y, problem.groups)) <= _MOST_FOLDS:
        return problem.linear
    n_groups = len(problem.y if problem.groups is None else np.unique(problem.groups))
    return problem.new_scorer(min(_MOST_FOLDS, n_groups))  # type: ignore[no-any-return]


def _is_fixed(problem: Problem) -> bool:
    return bool(problem.model.n_components) or problem.model.rule == "fixed"


def _best_rung(errors: np.ndarray, shares: np.ndarray, full_spectrum: float) -> int:
    """The best trade of error against size, among sizes that do about as well as no selection."""
    safe = errors <= _MOST_LOSS**2 * max(full_spectrum, errors.min())
    return int(np.argmin(np.where(safe, np.log(errors) + _PRICE * shares, np.inf)))


def _pupil(
    problem: Problem, scorer: ComponentScorer, verdict: Verdict, columns: np.ndarray, fold: int
) -> ComponentScorer:
    """A scorer whose target is the committee's prediction, and whose columns carry its weights."""
    weighted = scorer.data[:, columns]
    weighted *= verdict.weights[columns]
    split = Folds(scorer.folds.train[[fold]], scorer.folds.test[[fold]])
    target = verdict.fitted
    if fold >= 0:
        target = target + _TRUTH * split.test.T * (scorer.responses - target)
    return problem.model.scorer(weighted, target, scorer.max_components, split)  # type: ignore[no-any-return]


def _expected_errors(
    problem: Problem,
    scorer: ComponentScorer,
    committee: Committee,
    columns: np.ndarray,
    masks: list[np.ndarray],
) -> np.ndarray:
    """Held-out sums of squares, by subset and component count, for each fold's `masks`.

    The committee's error plus the pupil's distance from it is a steady estimate, but it cannot
    see that a pupil is the better of the two. The pupil's own error can, and is noisy. These
    sums are the first, mixed with a share `_TRUTH` of the second.
    """
    errors: Any = (1 - _TRUTH**2) * committee.error + np.finfo(float).tiny
    for fold, verdict in enumerate(committee.verdicts[:-1]):
        pupil = _pupil(problem, scorer, verdict, columns, fold)
        errors = errors + pupil.sums_of_squares(masks[fold])[:, 1, :, 1] * pupil.unit**2
        del pupil
    return np.asarray(errors)


def _distil(
    problem: Problem, scorer: ComponentScorer, committee: Committee, columns: np.ndarray
) -> Any:
    """The final model: the committee's prediction, as components of the selected columns."""
    inner, folds = np.arange(len(columns)), scorer.folds
    masks = [np.ones((1, len(columns)), dtype=bool)] * len(folds)
    errors = _expected_errors(problem, scorer, committee, columns, masks)[0]
    costs = np.log(errors) + _COMPONENT_PRICE * np.arange(len(errors))
    count = len(errors) if _is_fixed(problem) else int(np.argmin(costs)) + 1

    def fit(fold: int) -> np.ndarray:
        verdict = committee.verdicts[fold]
        pupil = _pupil(problem, scorer, verdict, columns, fold)
        b = pupil.in_user_units(pupil.coefficients(inner, count, min(fold, 0)), inner)[0]
        return np.asarray(b * verdict.weights[columns])

    selected, b = scorer.data[:, columns], fit(-1)
    residuals, held = scorer.responses - selected @ b.T, []
    for fold, (train, test) in enumerate(folds):
        left = scorer.responses - selected @ fit(fold).T
        residuals[test] = left[test] - left[train].mean(axis=0)
        held.append(residuals[test])
    model = clone(problem.model)
    model.n_features_in_, model.n_components_ = len(columns), count
    model.rmsecv_ = scorer.unit * root_mean_square(np.concatenate(held))
    b, intercepts = scorer.in_user_units(b, columns)
    if problem.n_classes:
        predicted = problem.responses - scorer.unit * residuals
        model.coef_, model.intercept_ = discriminant(b, intercepts, predicted, problem.y)
    else:
        model.coef_, model.intercept_ = b[0], float(intercepts[0])
    return model
