"""A two-class random forest that carries its test rows down the trees and stores no tree.

Columns are sorted once; a node then orders its rows by setting and reading back a bit for each
rank. Splits follow the Gini index, and columns are drawn as scikit-learn draws them, so the same
seeds give the same forest.
"""

from typing import Any

import numpy as np
from numba import boolean
from numba.extending import intrinsic

from wavesift.engine.jit import kernel, routine

_TIE = np.float32(1e-7)  # values this close are never separated


def _count_trailing_zeros(context: Any, word: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(boolean, False))

    return word(word), emit


_lowest_bit: Any = intrinsic(_count_trailing_zeros)


@routine
def _sort_ranks(rows: np.ndarray, rank: np.ndarray, bits: np.ndarray, out: np.ndarray) -> None:
    if len(rows) ** 2 < 2 * len(bits):
        for row in rows:
            place = 0
            for other in rows:
                place += rank[other] < rank[row]
            out[place] = rank[row]
        return
    for row in rows:
        bits[rank[row] >> 6] |= 1 << np.int64(rank[row] & 63)
    filled = 0
    for index in range(len(bits)):
        word, bits[index] = bits[index], 0
        while word:
            out[filled] = 64 * index + _lowest_bit(word)
            word &= word - 1
            filled += 1


@routine
def _weighted_gini(total: float, positive: float) -> float:
    return total * (1.0 - ((total - positive) ** 2 + positive**2) / (total * total))


@routine
def _best_cut(
    ranks: np.ndarray,
    values: np.ndarray,
    row_of: np.ndarray,
    weights: np.ndarray,
    sums: tuple[float, float],
    leaf: int,
) -> tuple[float, float]:
    """The least impurity that one column can leave, and the threshold for it."""
    least, place, total, positive = np.inf, 0, 0.0, 0.0
    for i in range(len(ranks) - leaf):
        row = row_of[ranks[i]]
        total += weights[row, 0]
        positive += weights[row, 1]
        if i + 1 >= leaf and values[ranks[i + 1]] > values[ranks[i]] + _TIE:
            impurity = _weighted_gini(sums[0] - total, sums[1] - positive)
            impurity += _weighted_gini(total, positive)
            if impurity < least:
                least, place = impurity, i
    return least, values[ranks[place]] / 2.0 + values[ranks[place + 1]] / 2.0


@routine
def _next_random(state: np.ndarray) -> int:
    """Marsaglia's 32-bit xorshift, cut to 31 bits."""
    value = state[0]
    value ^= (value << 13) & 0xFFFFFFFF
    value ^= value >> 17
    value ^= (value << 5) & 0xFFFFFFFF
    state[0] = value
    return value & 0x7FFFFFFF  # type: ignore[no-any-return]


@routine
def _best_split(
    rows: np.ndarray,
    sums: tuple[float, float],
    inherited: int,
    data: Any,
    work: Any,
    tries: int,
    leaf: int,
) -> tuple[int, float, int]:
    """The column (-1 for none) and threshold of a node, and how many columns are constant in it.

    The deck holds, in order: columns constant in the parent, those found constant here, those
    not yet drawn, and those tried.
    """
    _, rank, values, row_of = data
    weights, deck, constants, state, bits, ranks = work
    ranks = ranks[: len(rows)]
    redrawn, flat, end, draws = 0, inherited, len(deck), 0
    least, best, threshold = np.inf, -1, 0.0
    while end > flat and (draws < tries or end == len(deck)):
        draws += 1
        card = redrawn + _next_random(state) % (end - flat + inherited - redrawn)
        if card < inherited:
            place, redrawn = redrawn, redrawn + 1
        else:
            card += flat - inherited
            j = deck[card]
            _sort_ranks(rows, rank[j], bits, ranks)
            if values[j, ranks[-1]] <= values[j, ranks[0]] + _TIE:
                constants[flat], place, flat = j, flat, flat + 1
            else:
                place = end = end - 1
                impurity, cut = _best_cut(ranks, values[j], row_of[j], weights, sums, leaf)
                if impurity < least:
                    least, best, threshold = impurity, j, cut
        deck[card], deck[place] = deck[place], deck[card]
    for i in range(inherited):
        deck[i] = constants[i]
    return best, threshold, flat


@routine
def _partition(rows: np.ndarray, column: np.ndarray, threshold: float) -> int:
    n_left = 0
    for i in range(len(rows)):
        row = rows[i]
        rows[i], rows[n_left] = rows[n_left], row
        n_left += column[row] <= threshold
    return n_left


@routine
def _grow(
    rows: np.ndarray,
    tests: np.ndarray,
    data: Any,
    work: Any,
    stack: np.ndarray,
    shape: tuple[int, int, int, int],
    votes: np.ndarray,
) -> None:
    """Grow one tree depth first, adding each leaf's share of positives to its test rows."""
    tries, max_depth, min_split, leaf = shape
    X, weights, top = data[0], work[0], 0
    stack[0] = (0, len(rows), 0, len(tests), 0, 0)
    while top >= 0:
        start, stop, first, last, depth, flat = stack[top]
        top -= 1
        total, positive, j, cut = 0.0, 0.0, -1, 0.0
        for row in rows[start:stop]:
            total += weights[row, 0]
            positive += weights[row, 1]
        if depth < max_depth and stop - start >= max(min_split, 2 * leaf) and 0 < positive < total:
            sums = (total, positive)
            j, cut, flat = _best_split(rows[start:stop], sums, flat, data, work, tries, leaf)
        if j < 0:
            for row in tests[first:last]:
                votes[row] += positive / total
            continue
        middle = start + _partition(rows[start:stop], X[j], cut)
        between = first + _partition(tests[first:last], X[j], cut)
        stack[top + 1] = (middle, stop, between, last, depth + 1, flat)
        stack[top + 2] = (start, middle, first, between, depth + 1, flat)
        top += 2


@kernel
def forest_votes(
    data: Any, y: np.ndarray, draws: np.ndarray, seeds: np.ndarray, shape: tuple[int, int, int, int]
) -> np.ndarray:
    """The probability of class 1 for each test row.

    `data` holds four arrays with a row per column: the training then the test values, and of the
    training values the ranks, the sorted values and the row of each rank. `draws` counts each
    tree's draws of each training row. `shape` is the columns tried per node, the greatest
    depth, and the fewest rows in a split and in a leaf.
    """
    (q, n_rows), n = data[0].shape, len(y)
    votes, weights = np.zeros(n_rows), np.empty((n, 2))
    rows, tests = np.empty(n, np.uint32), np.arange(n, n_rows).astype(np.uint32)
    deck, state = np.empty(q, np.int64), np.empty(1, np.int64)
    bits, stack = np.zeros(n // 64 + 1, np.int64), np.empty((n + 2, 6), np.int64)
    work = (weights, deck, deck.copy(), state, bits, rows.copy())
    for tree in range(len(seeds)):
        size, state[0] = 0, seeds[tree]
        for j in range(q):
            deck[j] = j
        for row in range(n):
            weights[row, 0], weights[row, 1] = draws[tree, row], draws[tree, row] * y[row]
            rows[size] = row
            size += draws[tree, row] > 0
        _grow(rows[:size], tests, data, work, stack, shape, votes)
    return votes[n:] / len(seeds)
