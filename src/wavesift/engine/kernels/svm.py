"""The dual problem of a two-class support vector machine, on a stored kernel matrix.

Sequential minimal optimisation with the second-order choice of pairs of Fan, Chen and Lin (2005),
which is also libsvm's. The coefficients carry the sign of their class.
"""

import numpy as np

from wavesift.engine.jit import kernel, routine

_MOST_STEPS = 10_000_000
_FLAT = 1e-12  # stands for the curvature between identical rows


@routine
def _ordinal(value: float) -> int:
    """An integer that sorts as the number does. Only a search among integers vectorises."""
    bits = np.float64(value).view(np.int64)
    return bits ^ ((bits >> 63) & 0x7FFFFFFFFFFFFFFF)  # type: ignore[return-value]


@routine
def _last_place(keys: np.ndarray, key: int) -> int:
    place = 0
    for k in range(len(keys)):
        place = max(place, k if keys[k] == key else 0)
    return place


@routine
def _keenest(residual: np.ndarray, rising: np.ndarray, keys: np.ndarray) -> int:
    """The row with the highest residual among those that may rise."""
    most = _ordinal(-np.inf)
    for k in range(len(keys)):
        keys[k] = key = _ordinal(residual[k] + rising[k])
        most = max(most, key)
    return _last_place(keys, most)


@routine
def _partner(
    level: float,
    similarity: np.ndarray,
    residual: np.ndarray,
    falling: np.ndarray,
    keys: np.ndarray,
    tolerance: float,
) -> int:
    """The row whose fall gains most against a rise at `level`; -1 if none is worth a step."""
    most, worthwhile = 0, 0
    for k in range(len(keys)):
        slope, curvature = level - residual[k] - falling[k], 2.0 - 2.0 * similarity[k]
        worthwhile += slope >= tolerance
        slope = slope if slope > 0 else 0.0
        keys[k] = key = _ordinal(slope * slope / (curvature if curvature > 0 else _FLAT))
        most = max(most, key)
    return _last_place(keys, most) if worthwhile else -1


@kernel
def solve_dual(gram: np.ndarray, bounds: np.ndarray, tolerance: float) -> tuple[np.ndarray, float]:
    """The coefficient of each row, and the offset.

    `gram` has ones on its diagonal. `bounds` is each row's cost C, with the sign of its class.
    """
    n = len(bounds)
    coefficients, residual, keys = np.zeros(n), np.sign(bounds), np.empty(n, np.int64)
    # Added to the residuals, these hide the rows that cannot move that way.
    rising, falling = np.where(bounds > 0, 0.0, -np.inf), np.where(bounds < 0, 0.0, np.inf)
    for _ in range(_MOST_STEPS):
        i = _keenest(residual, rising, keys)
        j = _partner(residual[i] + rising[i], gram[i], residual, falling, keys, tolerance)
        if j < 0:
            break
        top, bottom = max(bounds[i], 0.0), min(bounds[j], 0.0)
        headroom, legroom = top - coefficients[i], coefficients[j] - bottom
        ideal = (residual[i] - residual[j]) / max(2.0 - 2.0 * gram[i, j], _FLAT)
        step = min(ideal, headroom, legroom)
        coefficients[i] = top if step == headroom else coefficients[i] + step
        coefficients[j] = bottom if step == legroom else coefficients[j] - step
        for k in (i, j):
            rising[k] = 0.0 if coefficients[k] < max(bounds[k], 0.0) else -np.inf
            falling[k] = 0.0 if coefficients[k] > min(bounds[k], 0.0) else np.inf
        up, down = gram[i], gram[j]
        for k in range(n):
            residual[k] -= step * (np.float64(up[k]) - np.float64(down[k]))
    total, n_free, lowest = 0.0, 0, np.inf
    for k in range(n):
        lowest = min(lowest, residual[k] + falling[k])
        if rising[k] == falling[k]:
            total, n_free = total + residual[k], n_free + 1
    return coefficients, total / n_free if n_free else (residual[i] + lowest) / 2
