"""PLS on vectors as long as the rows, for eight folds at once.

With S the subset and r the residual (zero on held-out rows), a component's score is S(S'r) in
the direct form and Kr in the kernel form, where K = SS'. It is orthogonalised against the
earlier scores on the training rows. Held-out rows ride along, which gives their error at every
component count. Score 0 is a constant, so centring is one more deflation.

When only one fold is wanted, the single form lays its rows along the lanes. The steps are those
of the direct form, on vectors an eighth as long, and each sum is pooled over the lanes.
"""

import numpy as np

from wavesift.engine.jit import routine
from wavesift.engine.kernels.algebra import combine, dot, fill, multiply, overlaps
from wavesift.engine.kernels.lanes import (
    Lanes,
    fma,
    inverse_above,
    load,
    pooled,
    splat,
    spread,
    store,
)
from wavesift.engine.kernels.state import IN_KERNEL, KERNEL, PANEL, SINGLE, TALLIES, Engine

EPSILON = 2.0**-53
#: Numbers of a subset that serve both products of the direct form while they are in the cache.
_CACHED = 2**16
#: The length of a vector, the places of the training and test weights, and whether it is single.
Layout = tuple[int, int, int, bool]


@routine
def padded(count: int) -> int:
    return (count + 7) // 8 * 8


@routine
def add_to(m: np.ndarray, place: int, value: Lanes) -> None:
    store(m, place, load(m, place) + value)


@routine
def _copy(m: np.ndarray, source: int, out: int, length: int, factor: float) -> None:
    for i in range(length):
        store(m, out + i, load(m, source + i) * splat(factor))


@routine
def subset_place(e: Engine, columns: np.ndarray, single: bool) -> int:
    """Where the subset lies side by side. An unbroken one does so in the data itself."""
    unbroken = len(columns) > 0 and columns[-1] - columns[0] < len(columns)
    unbroken = unbroken and (e.rows % 64 == 0 or not single)  # the single form pads each column
    return e.data + columns[0] * (e.rows // 8) if unbroken else e.subset


@routine
def pack_subset(e: Engine, columns: np.ndarray, single: bool) -> None:
    """Lay the subset's columns side by side."""
    if subset_place(e, columns, single) != e.subset:
        return
    width = e.rows // 8
    step = padded(width) if single else width
    for j in range(len(columns)):
        _copy(e.memory, e.data + columns[j] * width, e.subset + j * step, width, 1.0)
        fill(e.memory, e.subset + j * step + width, step - width, splat(0.0))


@routine
def count_changes(e: Engine, columns: np.ndarray) -> int:
    """How many columns differ between a sorted subset and the kernel matrix."""
    held, i, common = e.tally[IN_KERNEL], 0, 0
    for column in columns:
        while i < held and e.tally[TALLIES + i] < column:
            i += 1
        if i < held and e.tally[TALLIES + i] == column:
            common += 1
    return len(columns) + held - 2 * common


@routine
def update_kernel(e: Engine, columns: np.ndarray, changes: int) -> None:
    """Make the kernel matrix that of a sorted subset, by adding and removing what differs."""
    m, n, width, q = e.memory, e.rows, e.rows // 8, len(columns)
    held, now, passed = e.tally[IN_KERNEL], 8 * e.churn, 8 * e.churn + 1
    if changes >= q or m[passed] > 4 * m[now]:  # afresh is cheaper, or rounding has built up
        fill(m, e.kernel, n * width, splat(0.0))
        held, changes, m[now], m[passed] = 0, q, 0.0, 0.0
    half = changes > 16
    i = j = waiting = done = 0
    while done < changes:
        old = e.tally[TALLIES + i] if i < held else e.n_features
        new = columns[j] if j < q else e.n_features
        i, j = i + (old <= new), j + (new <= old)
        if old == new:
            continue
        column, sign = min(old, new), 1.0 if new < old else -1.0
        _copy(m, e.data + column * width, e.subset + waiting * width, width, 1.0)
        _copy(m, e.data + column * width, e.panel + waiting * width, width, sign)
        m[now] += sign * m[8 * e.energy + column]
        m[passed] += m[8 * e.energy + column]
        waiting, done = waiting + 1, done + 1
        if waiting == PANEL or done == changes:
            for k in range(width):
                shape = (8 * k + 8 if half else n, waiting)
                multiply(
                    m, (e.subset, 1, n), shape, (e.panel + k, width), (e.kernel + k, width), True
                )
            waiting = 0
    if half:
        for row in range(8, n):
            for k in range(row // 8 * 8):
                m[np.uint64(8 * e.kernel + row * n + k)] = m[np.uint64(8 * e.kernel + k * n + row)]
    for k in range(q):
        e.tally[TALLIES + k] = columns[k]
    e.tally[IN_KERNEL] = q


@routine
def _direct_score(
    e: Engine, columns: np.ndarray, fold: int, layout: Layout, weights: int, score: int
) -> Lanes:
    """Compute S(S'r). Returns the squared length that rounding alone could give it."""
    m, (n, _, _, single) = e.memory, layout
    length = noise = splat(0.0)
    fill(m, score, n * single, splat(0.0))
    step, start = padded(max(32, _CACHED // e.rows)), subset_place(e, columns, single)
    for part in range((len(columns) + step - 1) // step):
        first, q = part * step, min(step, len(columns) - part * step)
        subset, own = start + first * (n if single else n // 8), weights + first
        if single:
            overlaps(m, e.residual, subset, own, q, n)
        else:
            multiply(m, (subset, n, 1), (padded(q), n), (e.residual, 1), (own, 1), False)
        for j in range(first, first + q):
            place, scale = e.scales + fold // 8 * e.n_features + columns[j], splat(1.0)
            if e.scaled:
                scale = spread(m, place, fold % 8) if single else load(m, place)
            weight = pooled(load(m, weights + j), single)
            store(m, weights + j, weight * scale)
            length = fma(weight * scale, weight, length)
            noise = fma(spread(m, e.noise, columns[j]), scale, noise)
        if single:
            combine(m, score, subset, own, q, n)
        else:
            multiply(m, (subset, 1, n), (n, q), (own, 1), (score, 1), part > 0)
    return length * noise


@routine
def _orthogonalise(e: Engine, a: int, layout: Layout) -> None:
    """Clear score `a` of the one before, where nearly all overlap lies, and then of all."""
    m, (n, train, _, single) = e.memory, layout
    score, steps = e.scores + a * n, e.triangle + a * (e.cap + 1)
    overlap = dot(m, e.masked, score, n)  # `masked` still holds the training part of the last
    previous = pooled(splat(0.0) - overlap, single) * load(m, e.inverses + a - 1)
    for i in range(n):
        value = fma(previous, load(m, score - n + i), load(m, score + i))
        store(m, score + i, value)
        store(m, e.masked + i, value * load(m, train + i))
    overlaps(m, e.masked, e.scores, steps, a, n)
    for b in range(a):
        overlap = pooled(load(m, steps + b), single)
        store(m, steps + b, splat(0.0) - overlap * load(m, e.inverses + b))
    combine(m, score, e.scores, steps, a, n)
    add_to(m, steps + a - 1, previous)


@routine
def _deflate(e: Engine, a: int, block: int, layout: Layout, floor: Lanes) -> Lanes:
    """Take score `a` out of the error, and record the sums. Returns the training one.

    A squared length of at most `floor` means that the rank has run out: it changes nothing.
    """
    m, (n, train, test, single) = e.memory, layout
    score = e.scores + a * n
    length = shared = length_2 = shared_2 = splat(0.0)
    for i in range(n):  # two sums take turns, so that neither waits for its last addition
        value = load(m, score + i) * load(m, train + i)
        store(m, e.masked + i, value)
        length, length_2 = length_2, fma(value, value, length)
        shared, shared_2 = shared_2, fma(value, load(m, e.error + i), shared)
    inverse = inverse_above(pooled(length + length_2, single), floor)
    loading = pooled(shared + shared_2, single) * inverse
    store(m, e.inverses + a, inverse)
    store(m, e.loadings + a, loading)
    press = fitted = quartic = fitted_2 = quartic_2 = splat(0.0)
    for i in range(n):
        error = fma(splat(0.0) - loading, load(m, score + i), load(m, e.error + i))
        residual, held = error * load(m, train + i), error * error * load(m, test + i)
        store(m, e.error + i, error)
        store(m, e.residual + i, residual)
        press, quartic, quartic_2 = press + held, quartic_2, fma(held, held, quartic)
        fitted, fitted_2 = fitted_2, fma(residual, residual, fitted)
    place, fitted, quartic = block * (e.cap + 1) + a, fitted + fitted_2, quartic + quartic_2
    add_to(m, e.press + place, pooled(press, single))
    add_to(m, e.fitted + place, pooled(fitted, single))
    add_to(m, e.quartic + place, pooled(quartic, single))
    return fitted


@routine
def _lay_out(e: Engine, fold: int, response: int, single: bool) -> Layout:
    """Start the error at the response, and say where the weights of the rows are."""
    m, n, start = e.memory, e.rows, fold // 8 * e.rows
    if not single:
        for i in range(n):
            store(m, e.error + i, spread(m, e.responses, response * n + i))
        return n, e.train + start, e.test + start, single
    length = padded(n // 8)
    fill(m, e.error, length, splat(0.0))
    _copy(m, e.responses + response * (n // 8), e.error, n // 8, 1.0)
    for i in range(n):
        m[np.uint64(8 * e.lone + i)] = m[np.uint64(8 * (e.train + start + i) + fold % 8)]
        m[np.uint64(8 * (e.lone + length) + i)] = m[np.uint64(8 * (e.test + start + i) + fold % 8)]
    return length, e.lone, e.lone + length, single


@routine
def fit_rows(
    e: Engine, columns: np.ndarray, fold: int, response: int, limit: int, form: int, keep: int
) -> None:
    """Fit one response in the block of lane `fold`, with up to `limit` components.

    The single form fits that lane alone, and fills the block with it. `keep` is as for `fit`.
    """
    layout, block, dual = _lay_out(e, fold, response, form == SINGLE), fold // 8, form == KERNEL
    m, n, zero = e.memory, layout[0], splat(0.0)
    length = n if dual else padded(len(columns))
    fill(m, e.scores, n, splat(1.0))
    fitted = _deflate(e, 0, block, layout, zero)
    doubt, rounding = zero, splat((EPSILON * m[8 * e.churn + 1]) ** 2)
    for a in range(1, limit + 1):
        score, direction, floor = (
            e.scores + a * n,
            e.directions + (keep > 0) * (a - 1) * length,
            zero,
        )
        if dual:
            multiply(m, (e.kernel, n, 1), (n, n), (e.residual, 1), (score, 1), False)
            if keep:
                _copy(m, e.residual, direction, n, 1.0)
        else:
            floor = _direct_score(e, columns, fold, layout, direction, score)
        _orthogonalise(e, a, layout)
        before, fitted = fitted, _deflate(e, a, block, layout, floor)
        if dual:
            loading = load(m, e.loadings + a)
            doubt = fma(loading * loading * before, rounding, doubt)
            add_to(m, e.doubt + a, doubt)
    for k in range(min(keep, limit)):
        out = e.coefficients + (k * e.n_responses + response) * padded(len(columns))
        _coefficients(e, columns, out, limit - k, dual)


@routine
def _coefficients(e: Engine, columns: np.ndarray, out: int, limit: int, dual: bool) -> None:
    """Undo the orthogonalisation, to express the fit in the subset's columns."""
    m, n, width = e.memory, e.rows, padded(len(columns))
    _copy(m, e.loadings, e.unmixed, limit + 1, 1.0)
    for a in range(limit, 1, -1):
        for b in range(1, a):
            step = load(m, e.triangle + a * (e.cap + 1) + b)
            add_to(m, e.unmixed + b, load(m, e.unmixed + a) * step)
    target, length = (e.masked, n) if dual else (out, width)
    fill(m, target, length, splat(0.0))
    combine(m, target, e.directions, e.unmixed + 1, limit, length)
    if dual:
        pack_subset(e, columns, False)
        matrix = (subset_place(e, columns, False), n, 1)
        multiply(m, matrix, (width, n), (target, 1), (out, 1), False)
