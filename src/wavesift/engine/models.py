"""PLS, PCR and PLS-DA as scikit-learn estimators that choose their component count."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Self, TypeVar, dataclass_transform

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets

from wavesift.engine import inputs
from wavesift.engine.components import ComponentScorer
from wavesift.engine.parallel import single_threaded_blas
from wavesift.engine.pcr import PCRScorer
from wavesift.engine.pls import PLSScorer

#: The cap on components when nothing was selected. At 10, corn's error is up to three times higher.
FULL_CAP = 25
_Class = TypeVar("_Class", bound=type)


@dataclass_transform()
def settings(cls: _Class) -> _Class:
    """Give an estimator a constructor that stores its annotated fields, inherited ones too."""
    return dataclass(eq=False, repr=False)(cls)  # type: ignore[return-value]


@settings
class ComponentModel(BaseEstimator):
    """A linear model on components, with their number chosen by cross-validation."""

    scorer: ClassVar[Any] = PLSScorer
    max_components: int = FULL_CAP
    _: KW_ONLY
    n_components: int | None = None
    cv: Any = 5
    rule: str = "min"
    scale: bool = False

    def _cross_validate(self, X: np.ndarray, y: np.ndarray, groups: Any) -> ComponentScorer:
        fixed = self.n_components is not None
        cap, rule = (self.n_components, "fixed") if fixed else (self.max_components, self.rule)
        scorer = self.scorer(X, y, cap, self.cv, groups=groups, scale=self.scale, rule=rule)
        everything = np.arange(X.shape[1])
        self.n_components_ = scorer.components(everything)
        self.rmsecv_ = scorer.loss(everything)
        return scorer  # type: ignore[no-any-return]


@settings
class PLS(RegressorMixin, ComponentModel):
    """Partial least squares regression.

    Parameters
    ----------
    max_components : int, default=25
        The most components that cross-validation may choose.
    n_components : int, optional
        Use this many, or as many as the data has, and choose nothing.
    cv : int, splitter or iterable, default=5
        As for `PLSScorer`.
    rule : {"min", "1se", "1sd", "first-min", "elbow"}, default="min"
        How the count is read from the curve of errors.
    scale : bool, default=False
        Autoscale the columns. They are always centred.

    Attributes
    ----------
    coef_ : ndarray of shape (p,)
        In the data's own units, as is `intercept_`.
    n_components_ : int
    rmsecv_ : float
        The cross-validated error at that count.
    """

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Choose the component count, keeping `groups` whole, and fit on all rows."""
        X, y = inputs.training_data(self, X, y)
        with single_threaded_blas():
            scorer = self._cross_validate(X, inputs.numeric_target(y), groups)
            coefficients, intercept = scorer.regression(np.arange(X.shape[1]), self.n_components_)
        self.coef_, self.intercept_ = coefficients[0], float(intercept[0])
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Predict the target of each row."""
        return np.asarray(inputs.new_data(self, X) @ self.coef_ + self.intercept_)


@settings
class PCR(PLS):
    """Principal component regression. Parameters and attributes are those of `PLS`."""

    scorer: ClassVar[Any] = PCRScorer

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.regressor_tags.poor_score = True  # the leading components need not predict y
        return tags


@settings
class PLSDA(ClassifierMixin, ComponentModel):
    """PLS discriminant analysis, for two or more classes. Parameters are those of `PLS`.

    PLS predicts a 0/1 response for each class. A linear discriminant with equal priors, fitted
    to the cross-validated responses, turns them into a class, so that neither a small class nor
    one that lies between two others is masked.

    Attributes
    ----------
    classes_ : ndarray
    coef_ : ndarray of shape (classes, p)
        With `intercept_`, gives each class a score. The highest wins.
    n_components_ : int
    rmsecv_ : float
        The cross-validated error of the 0/1 responses.
    """

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Choose the component count, keeping `groups` whole, and fit on all rows."""
        X, y = inputs.training_data(self, X, y)
        check_classification_targets(y)
        self.classes_, codes = inputs.class_codes(y)
        everything = np.arange(X.shape[1])
        with single_threaded_blas():
            scorer = self._cross_validate(X, inputs.indicators(codes, len(self.classes_)), groups)
            regression = scorer.regression(everything, self.n_components_)
            held_out = scorer.held_out(everything, self.n_components_)
        self.coef_, self.intercept_ = discriminant(*regression, held_out, codes)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Predict the class of each row."""
        scores = inputs.new_data(self, X) @ self.coef_.T + self.intercept_
        return np.asarray(self.classes_[scores.argmax(axis=1)])


def discriminant(
    coefficients: np.ndarray, intercepts: np.ndarray, responses: np.ndarray, codes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Compose a regression with the linear discriminant of its held-out `responses`."""
    classes = range(codes.max() + 1)
    centres = np.array([responses[codes == code].mean(axis=0) for code in classes])
    within = responses - centres[codes]
    scatter = within.T @ within / len(within)
    ridge = 0.05 * np.trace(scatter) / len(scatter) + 1e-12
    weights = np.linalg.solve(scatter + ridge * np.eye(len(scatter)), centres.T).T
    return weights @ coefficients, weights @ intercepts - 0.5 * np.sum(weights * centres, axis=1)
