"""The 3-MAD outlier rule, and scaling to [-1, 1]."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike


def mad_limits(X: ArrayLike, width: float = 3.0) -> tuple[np.ndarray, np.ndarray]:
    """Each column's median, minus and plus `width` median absolute deviations (MAD).

    The MAD is multiplied by 1.4826, which makes it the SD of normal data. A column whose MAD
    is 0, as that of a count can be, gets no limits.

    Parameters
    ----------
    X : array_like of shape (epochs, features)
    width : float

    Returns
    -------
    low, high : ndarray
    """
    values = np.asarray(X, dtype=float)
    centre = np.median(values, axis=0)
    mad = 1.4826 * np.median(np.abs(values - centre), axis=0)
    reach = np.where(mad > 1e-9 * np.abs(centre), width * mad, np.inf)
    return centre - reach, centre + reach


def mad_outliers(X: ArrayLike, width: float = 3.0) -> np.ndarray:
    """Whether each row has a feature outside its `mad_limits`. Lu et al. drop such rows."""
    values = np.asarray(X, dtype=float)
    low, high = mad_limits(values, width)
    return np.asarray(((values < low) | (values > high)).any(axis=1))


@dataclass(frozen=True, eq=False)
class Scaling:
    """Maps each feature from [low, high] to [-1, 1], clipping what lies outside."""

    low: np.ndarray
    high: np.ndarray

    @classmethod
    def fit(cls, X: ArrayLike, *, clip_outliers: bool = True) -> Self:
        """Learn the range of training rows, narrowed to their `mad_limits` if `clip_outliers`."""
        values = np.asarray(X, dtype=float)
        if clip_outliers:
            values = np.clip(values, *mad_limits(values))
        return cls(values.min(axis=0), values.max(axis=0))

    def transform(self, X: ArrayLike) -> np.ndarray:
        """The scaled rows. A feature that did not vary in training becomes 0."""
        span = self.high - self.low
        shifted = (
            2 * np.clip(np.asarray(X, dtype=float), self.low, self.high) - self.low - self.high
        )
        return np.asarray(np.clip(shifted / np.where(span > 0, span, np.inf), -1, 1))
