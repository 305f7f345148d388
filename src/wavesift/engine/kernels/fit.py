"""Fitting one subset in whichever form is cheapest and accurate enough.

The kernel and Gram forms square the condition number. Each bounds its rounding error as it
goes, and a subset whose bound is too high is fitted again in the direct form.
"""

from functools import cache

import numpy as np
from numba import types

from wavesift.engine.jit import address_of, by_address, lean_kernel, routine
from wavesift.engine.kernels.algebra import fill
from wavesift.engine.kernels.gram import fit_gram
from wavesift.engine.kernels.lanes import load, splat, total
from wavesift.engine.kernels.rows import count_changes, fit_rows, pack_subset, padded, update_kernel
from wavesift.engine.kernels.state import (
    AUTO,
    DIRECT,
    ENGINE_TYPE,
    FALLBACKS,
    GRAM,
    KERNEL,
    SINGLE,
    Engine,
)

_SIGNATURE = types.int64(
    ENGINE_TYPE,
    types.int64[::1],
    types.int64,
    types.UniTuple(types.int64, 2),
    types.int64,
    types.int64,
)
_call = by_address(_SIGNATURE)


@routine
def _cheapest_form(e: Engine, q: int, limit: int, fits: int, changes: int, alone: bool) -> int:
    """The form that should take the fewest processor cycles."""
    n, kernel_allowed = e.rows, e.kernel >= 0
    if e.form != AUTO:
        return e.form if (kernel_allowed if e.form == KERNEL else len(e.gram) > 0) else DIRECT
    steps = limit * fits
    upkeep = n * (limit + 8) * steps
    form, cost = DIRECT, 0.85 * (n * q * steps + upkeep)  # the others may have to be redone
    if alone:
        form, cost = SINGLE, (padded(n // 8) * (4.0 * q + limit + 8) + 4 * q) * steps
    if kernel_allowed:
        kernel = n * n * (0.5 * steps + 0.04 * changes + 0.5) + upkeep
        if kernel < cost:
            form, cost = KERNEL, kernel
    if len(e.gram) > 0 and q * q * (3 * limit + 12) * fits < cost:
        form = GRAM
    return form


@routine
def _trusted(e: Engine, limit: int, first: int, last: int) -> bool:
    m = e.memory
    for a in range(1, limit + 1):
        press = fitted = splat(0.0)
        for block in range(first, last):
            press = press + load(m, e.press + block * (e.cap + 1) + a)
            fitted = fitted + load(m, e.fitted + block * (e.cap + 1) + a)
        size = max(total(press), total(fitted) / (8 * (last - first)))
        if not abs(total(load(m, e.doubt + a))) <= e.tolerance**2 * size:
            return False
    return True


@lean_kernel
def _fit(
    e: Engine, columns: np.ndarray, limit: int, lanes: tuple[int, int], keep: int, drift: int
) -> int:
    m, q, first, last = e.memory, len(columns), lanes[0] // 8, (lanes[1] + 7) // 8
    alone, fits = lanes[1] == lanes[0] + 1, (last - first) * e.n_responses
    limit = min(limit, e.cap, q)
    changes = count_changes(e, columns) if e.kernel >= 0 else q
    form = _cheapest_form(e, q, limit, fits, min(changes, q, drift), alone)
    if form == GRAM and keep > 1:  # it holds only the last coefficients
        form = DIRECT
    while True:
        squared = (form == KERNEL) | (form == GRAM)
        for sums in (e.press, e.fitted, e.quartic):
            fill(m, sums + first * (e.cap + 1), (last - first) * (e.cap + 1), splat(0.0))
        fill(m, e.doubt, e.cap + 1, splat(0.0))
        if form == KERNEL:
            update_kernel(e, columns, changes)
        elif not squared:
            pack_subset(e, columns, form == SINGLE)
        for block in range(first, last):
            for response in range(e.n_responses):
                if form == GRAM:
                    fit_gram(e, columns, block, response, limit)
                else:
                    fit_rows(e, columns, 8 * block + lanes[0] % 8, response, limit, form, keep)
        if not squared or _trusted(e, limit, first, last):
            return limit
        e.tally[FALLBACKS] += 1
        form = SINGLE if alone else DIRECT


@cache
def fit_address() -> int:
    """The value for `Engine.fit_address` in this process."""
    return address_of(_fit, _SIGNATURE)


@routine
def fit(
    e: Engine, columns: np.ndarray, limit: int, lanes: tuple[int, int], keep: int, drift: int
) -> int:
    """Fit a sorted subset in a range of lanes. Returns the number of components fitted.

    `keep` asks for the coefficients at that many component counts, from the last one down. `drift`
    is how many columns the next subset is expected to change: a kernel matrix that will only need
    updates is worth building.
    """
    return _call(e.fit_address, (e, columns, limit, lanes, keep, drift))
