"""Sums and products over vectors of lanes. Lengths are multiples of eight."""

import numpy as np

from wavesift.engine.jit import routine
from wavesift.engine.kernels.lanes import (
    TILE,
    Lanes,
    add_outer,
    add_scaled,
    fill_tile,
    fma,
    load,
    load_tile,
    splat,
    store,
    store_tile,
)

#: Terms summed in one sweep of a product, so that a large matrix streams through the cache.
_SWEEP = 128


@routine
def dot(m: np.ndarray, a: int, b: int, length: int) -> Lanes:
    """The inner product of the vectors at `a` and `b`, in each lane."""
    s0 = s1 = s2 = s3 = splat(0.0)
    for k in range(length // 4):
        i = 4 * k
        s0 = fma(load(m, a + i), load(m, b + i), s0)
        s1 = fma(load(m, a + i + 1), load(m, b + i + 1), s1)
        s2 = fma(load(m, a + i + 2), load(m, b + i + 2), s2)
        s3 = fma(load(m, a + i + 3), load(m, b + i + 3), s3)
    return (s0 + s1) + (s2 + s3)


@routine
def fill(m: np.ndarray, out: int, length: int, value: Lanes) -> None:
    """Set every entry of the vector at `out`."""
    for i in range(length):
        store(m, out + i, value)


@routine
def overlaps(m: np.ndarray, a: int, others: int, out: int, count: int, length: int) -> None:
    """The inner products of one vector with `count` others that lie one after another."""
    for group in range((count + 3) // 4):
        k = 4 * group
        b0 = others + k * length
        b1, b2, b3 = (
            b0 + length * (k + 1 < count),
            b0 + 2 * length * (k + 2 < count),
            b0 + 3 * length * (k + 3 < count),
        )
        s0 = s1 = s2 = s3 = t0 = t1 = t2 = t3 = splat(0.0)
        for i in range(length):  # s and t take turns
            value = load(m, a + i)
            s0, t0 = t0, fma(value, load(m, b0 + i), s0)
            s1, t1 = t1, fma(value, load(m, b1 + i), s1)
            s2, t2 = t2, fma(value, load(m, b2 + i), s2)
            s3, t3 = t3, fma(value, load(m, b3 + i), s3)
        store(m, out + k, s0 + t0)  # up to three entries past the count are overwritten
        store(m, out + k + 1, s1 + t1)
        store(m, out + k + 2, s2 + t2)
        store(m, out + k + 3, s3 + t3)


@routine
def combine(m: np.ndarray, out: int, vectors: int, weights: int, count: int, length: int) -> None:
    """Add to `out` a weighted sum of `count` vectors that lie one after another."""
    for tile in range(length // TILE):
        i = tile * TILE
        sums = load_tile(m, out + i, 1)
        for k in range(count):
            sums = add_scaled(sums, load_tile(m, vectors + k * length + i, 1), load(m, weights + k))
        store_tile(m, out + i, 1, sums)


@routine
def multiply(
    m: np.ndarray,
    matrix: tuple[int, int, int],
    shape: tuple[int, int],
    vector: tuple[int, int],
    out: tuple[int, int],
    accumulate: bool,
) -> None:
    """Multiply a matrix of plain numbers, which all lanes share, by a vector of lanes.

    `matrix` is (start, row step, column step), with steps counted in single numbers; `vector`
    and `out` are (start, step). The row count is a multiple of eight.
    """
    start, row_step, column_step = matrix
    rows, columns = shape
    sweep = columns if column_step == 1 else _SWEEP
    first = 0
    while first < columns:
        count = min(sweep, columns - first)
        for tile in range(rows // TILE):
            place = out[0] + tile * TILE * out[1]
            sums = load_tile(m, place, out[1]) if accumulate or first else fill_tile(splat(0.0))
            entry = 8 * start + tile * TILE * row_step + first * column_step
            term = vector[0] + first * vector[1]
            for _ in range(count):
                sums = add_outer(sums, m, entry, row_step, load(m, term))
                entry += column_step
                term += vector[1]
            store_tile(m, place, out[1], sums)
        first += sweep
