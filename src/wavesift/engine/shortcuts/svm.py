"""Support vector machines with a Gaussian kernel, on many subsets of one fold."""

from typing import Any

import numpy as np
from sklearn.utils.class_weight import compute_sample_weight

from wavesift.engine.gaussian import gaussian_kernel, kernel_gamma, kernel_sums
from wavesift.engine.kernels.svm import solve_dual
from wavesift.engine.shortcuts.base import changes_only

_LARGEST_GRAM = 10_000  # rows; the matrix then takes 400 MB


class SVCFold:
    """Solves SVC's problem on a kernel matrix made by BLAS; libsvm fills it a cell at a time."""

    @staticmethod
    def accepts(estimator: Any, n_rows: int) -> bool:
        allowed = {"C", "gamma", "class_weight", "tol", "cache_size", "random_state"}
        return n_rows <= _LARGEST_GRAM and changes_only(estimator, allowed)

    def __init__(self, estimator: Any, train: np.ndarray, y: np.ndarray, test: np.ndarray) -> None:
        # With libsvm's order and signs, the solver takes libsvm's steps.
        order = np.argsort(y, kind="stable")
        costs = estimator.C * compute_sample_weight(estimator.class_weight, y)
        self._bounds = np.where(y, -costs, costs)[order]
        self._train, self._test, self._estimator = train[order], test, estimator

    def __call__(self, columns: np.ndarray) -> np.ndarray:
        train = self._train[:, columns]
        gamma = kernel_gamma(self._estimator.gamma, train)
        gram = gaussian_kernel(train, train, gamma, np.float32)
        weights, offset = solve_dual(gram, self._bounds, float(self._estimator.tol))
        sums = kernel_sums(
            self._test[:, columns], train[weights != 0], gamma, weights[weights != 0]
        )
        return np.asarray(-(sums + offset))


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
