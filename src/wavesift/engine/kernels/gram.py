"""PLS on each fold's X'X and X'y, so that a subset's cost does not grow with the rows.

The held-out sum of squares is that of all rows less that of the training rows. Lane 0 of the
first block, which trains on all rows, supplies the former.
"""

import numpy as np

from wavesift.engine.jit import routine
from wavesift.engine.kernels.algebra import combine, dot, fill, overlaps
from wavesift.engine.kernels.lanes import Lanes, fma, inverse_above, load, splat, spread, store
from wavesift.engine.kernels.rows import EPSILON, add_to, padded
from wavesift.engine.kernels.state import Engine


@routine
def _products(e: Engine, columns: np.ndarray, block: int, weights: int, out: int) -> None:
    """Multiply the weights by the fold's X'X into `out`, and by all rows' into `e.masked`."""
    m, gram, p, q = e.memory, e.gram, e.n_features, len(columns)
    shift = block * p * p
    for pair in range((q + 1) // 2):  # two rows at a time keep the adders busy
        i, k = 2 * pair, min(2 * pair + 1, q - 1)
        one, other = columns[i] * p, columns[k] * p
        fold_one = fold_other = all_one = all_other = splat(0.0)
        for j in range(q):
            weight, column = load(m, weights + j), columns[j]
            fold_one = fma(load(gram, shift + one + column), weight, fold_one)
            fold_other = fma(load(gram, shift + other + column), weight, fold_other)
            all_one = fma(spread(gram, one + column, 0), weight, all_one)
            all_other = fma(spread(gram, other + column, 0), weight, all_other)
        store(m, out + i, fold_one)
        store(m, out + k, fold_other)
        store(m, e.masked + i, all_one)
        store(m, e.masked + k, all_other)


@routine
def _scale(e: Engine, block: int, column: int) -> Lanes:
    return load(e.memory, e.scales + block * e.n_features + column) if e.scaled else splat(1.0)


@routine
def fit_gram(e: Engine, columns: np.ndarray, block: int, response: int, limit: int) -> None:
    """Fit one response in one block of folds, leaving the sums and the coefficients."""
    m, p, q, width, zero = e.memory, e.n_features, len(columns), padded(len(columns)), splat(0.0)
    first = response * e.n_blocks
    mean, fitted = (
        load(m, e.moments + 2 * (first + block)),
        load(m, e.moments + 2 * (first + block) + 1),
    )
    squares = spread(m, e.moments + 2 * first + 1, 0)
    covariance, gradient, b = e.residual, e.error, e.coefficients + response * width
    for vector in (covariance, gradient, b):
        fill(m, vector, width, zero)
    energy = zero
    for j in range(q):
        store(m, covariance + j, load(m, e.cross + (first + block) * p + columns[j]))
        store(m, gradient + j, splat(-2.0) * spread(m, e.cross + first * p + columns[j], 0))
        energy = fma(spread(m, e.energy, columns[j]), _scale(e, block, columns[j]), energy)
    rounding, condition = energy * splat(EPSILON), zero
    for a in range(limit):
        weights, product = e.directions + a * width, e.scores + a * width
        fill(m, weights + q, width - q, zero)
        fill(m, product + q, width - q, zero)
        for j in range(q):
            store(m, weights + j, load(m, covariance + j) * _scale(e, block, columns[j]))
        overlaps(m, weights, e.scores, e.triangle, a, width)
        for k in range(a):
            store(m, e.triangle + k, zero - load(m, e.triangle + k) * load(m, e.inverses + k))
        combine(m, weights, e.directions, e.triangle, a, width)
        _products(e, columns, block, weights, product)
        squared = dot(m, weights, product, width)
        inverse = inverse_above(squared * squared, zero) * squared
        shared = dot(m, weights, covariance, width)
        loading = shared * inverse
        store(m, e.inverses + a, inverse)
        fitted = fitted - loading * shared
        offset, length, size = mean, zero, zero
        for j in range(q):
            weight, variance = (
                load(m, weights + j),
                inverse_above(_scale(e, block, columns[j]), zero),
            )
            value = fma(loading, weight, load(m, b + j))
            store(m, b + j, value)
            store(m, covariance + j, load(m, covariance + j) - loading * load(m, product + j))
            add_to(m, gradient + j, loading * load(m, e.masked + j))
            offset = offset - value * load(m, e.means + block * p + columns[j])
            length, size = (
                fma(weight * weight, variance, length),
                fma(value * value, variance, size),
            )
        press = squares + dot(m, b, gradient, width) - fitted
        press = fma(offset * offset, splat(e.n_samples), press) * load(m, e.testing + block)
        place = block * (e.cap + 1) + a + 1
        add_to(m, e.press + place, press)
        add_to(m, e.fitted + place, fitted)
        # Rounding in X'X shifts the coefficients, and the subtractions above cancel digits.
        condition = fma(length * inverse * rounding, length * inverse * rounding, condition)
        cancelled = fma(size, rounding, squares * splat(EPSILON))
        scale = press * press + fitted * fitted
        doubt = cancelled * cancelled * inverse_above(scale, zero) + condition
        add_to(m, e.doubt + a + 1, doubt * (press + fitted))
