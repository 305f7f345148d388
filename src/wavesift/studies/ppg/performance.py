"""How well held-out scores tell two classes apart, with intervals from resampling people."""

import numpy as np
from scipy import stats

METRICS = ("balanced_accuracy", "accuracy", "f1", "sensitivity", "specificity", "auc")
MIN_PEOPLE = 5
_N_RESAMPLES = 4000
_MOST_UNITS = 500  # more people than this are resampled in as many random teams


class Resampling:
    """One set of draws of people, shared by all classifiers so that their differences are paired.

    Figures are arrays in per cent: first for the people as they are, then for each draw.
    """

    def __init__(self, y: np.ndarray, people: np.ndarray, seed: int) -> None:
        rng = np.random.default_rng(seed)
        codes = np.unique(people, return_inverse=True)[1]
        self._y, self._units = y, rng.permutation(codes.max() + 1)[codes] % _MOST_UNITS
        n = self._n = int(self._units.max()) + 1
        draws = rng.multinomial(n, np.full(n, 1 / n), _N_RESAMPLES)
        self._weights = np.vstack([np.ones(n), draws])

    def figures(self, scores: np.ndarray) -> dict[str, np.ndarray]:
        """Each of `METRICS`. A score above 0 counts as a positive call."""
        cells = 4 * self._units + 2 * self._y + (scores > 0)
        counts = np.bincount(cells, minlength=4 * self._n).reshape(-1, 4)
        tn, fp, fn, tp = (self._weights @ counts).T
        wins = ((self._weights @ self._wins(scores)) * self._weights).sum(axis=1)
        with np.errstate(invalid="ignore"):  # a draw may lack a class
            sensitivity, specificity = tp / (tp + fn), tn / (tn + fp)
            shares = (
                (sensitivity + specificity) / 2,
                (tp + tn) / (tp + tn + fp + fn),
                2 * tp / (2 * tp + fp + fn),
                sensitivity,
                specificity,
                wins / ((tp + fn) * (tn + fp)),
            )
        return {name: 100 * share for name, share in zip(METRICS, shares, strict=True)}

    def _wins(self, scores: np.ndarray) -> np.ndarray:
        """How often a positive epoch of one person outscores a negative one of another."""
        positive, wins = self._y == 1, np.empty((self._n, self._n))
        for unit in range(self._n):
            rivals = np.sort(scores[~positive & (self._units == unit)])
            below = sum(np.searchsorted(rivals, scores[positive], s) for s in ("left", "right"))
            wins[:, unit] = np.bincount(self._units[positive], below, self._n) / 2
        return wins

    def interval(self, figure: np.ndarray, alpha: float = 0.05) -> tuple[float, float]:
        """Percentiles of the draws, widened as Student's t is for few people; NaN for too few."""
        if self._n < MIN_PEOPLE:
            return np.nan, np.nan
        reach = np.sqrt(self._n / (self._n - 1)) * stats.t.ppf(alpha / 2, self._n - 1)
        tail = stats.norm.cdf(reach)
        low, high = np.nanquantile(figure[1:], [tail, 1 - tail])
        return float(low), float(high)
