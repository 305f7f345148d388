"""Support vector machines with a Gaussian kernel, on many subsets of one fold."""

from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.base import clone

from wavesift.engine.gaussian import gaussian_kernel, kernel_gamma
from wavesift.engine.shortcuts.base import changes_only

_LARGEST_GRAM = 7000  # rows; the matrix then takes 400 MB


class SVCFold:
    """Hands SVC a kernel matrix made by BLAS, which libsvm would fill one cell at a time."""

    @staticmethod
    def accepts(estimator: Any, n_rows: int) -> bool:
        allowed = {"C", "gamma", "class_weight", "tol", "cache_size", "random_state"}
        return n_rows <= _LARGEST_GRAM and changes_only(estimator, allowed)

    def __init__(self, estimator: Any, train: np.ndarray, y: np.ndarray, test: np.ndarray) -> None:
        order = np.argsort(
            y, kind="stable"
        )  # libsvm's own order, so it reads rows straight through
        self._train, self._y, self._test = train[order], y[order], test
        self._gamma = estimator.gamma
        self._solver = clone(estimator).set_params(kernel="precomputed", gamma=1.0)

    def __call__(self, columns: np.ndarray) -> np.ndarray:
        train = self._train[:, columns]
        gamma = kernel_gamma(self._gamma, train)
        with config_context(assume_finite=True, skip_parameter_validation=True):
            model = clone(self._solver).fit(gaussian_kernel(train, train, gamma), self._y)
        similarity = gaussian_kernel(self._test[:, columns], train[model.support_], gamma)
        return np.asarray(similarity @ model.dual_coef_[0] + model.intercept_[0])


class LandmarkFold:
    """A cheap stand-in for a class-weighted SVC: least squares on the kernel of a few rows.

    Its cost grows with the rows and not with their square. It ranks subsets; it does not
    reproduce SVC's decisions.
    """

    N_LANDMARKS = 48

    def __init__(self, estimator: Any, train: np.ndarray, y: np.ndarray, test: np.ndarray) -> None:
        self._rows, self._estimator = np.vstack([train, test]), estimator
        self._landmarks = np.unique(np.linspace(0, len(y) - 1, self.N_LANDMARKS).astype(int))
        self._roots = np.sqrt(len(y) / (2 * np.bincount(y)[y]))
        self._target = (2.0 * y - 1) * self._roots

    def __call__(self, columns: np.ndarray) -> np.ndarray:
        rows, n = self._rows[:, columns], len(self._target)
        gamma = kernel_gamma(self._estimator.gamma, rows[:n])
        basis = gaussian_kernel(rows, rows[self._landmarks], gamma)
        penalty = basis[self._landmarks] / self._estimator.C + 1e-6 * np.eye(basis.shape[1])
        basis -= self._roots**2 @ basis[:n] / n
        weighted = basis[:n] * self._roots[:, None]
        solution = np.linalg.solve(weighted.T @ weighted + penalty, self._target @ weighted)
        return np.asarray(basis[n:] @ solution)
