"""Long sequential searches, written once for every scorer.

A chain is a kernel that scores through `subset_loss` and `subset_importance`. With the PLS
scorer it runs compiled from end to end. With any other, the same source runs as plain Python.
"""

from typing import Any

import numpy as np
from numba.extending import overload, register_jitable

from wavesift.engine.kernels.pls import cached_loss, importance
from wavesift.engine.kernels.state import Engine


def run_chain(chain: Any, handle: Any, *arguments: Any) -> Any:
    """Run a chain on what `Scorer.handle` returned."""
    return (chain if isinstance(handle, Engine) else chain.py_func)(handle, *arguments)


def subset_loss(handle: Any, columns: np.ndarray) -> float:
    """The loss of a sorted subset."""
    return float(handle.loss(columns))


def subset_importance(handle: Any, columns: np.ndarray, out: np.ndarray) -> None:
    """Write the size of each coefficient of a sorted subset to `out`."""
    out[: len(columns)] = handle.importance(columns)


@overload(subset_loss, inline="always")
def _compiled_loss(handle: Any, columns: Any) -> Any:
    def compiled(handle: Any, columns: Any) -> Any:
        return cached_loss(handle, columns, len(columns)) * handle.unit

    return compiled


@overload(subset_importance, inline="always")
def _compiled_importance(handle: Any, columns: Any, out: Any) -> Any:
    def compiled(handle: Any, columns: Any, out: Any) -> Any:
        importance(handle, columns, out)

    return compiled


@register_jitable(_nrt=False)
def insert(items: np.ndarray, count: int, item: int) -> None:
    """Put `item` in its place among the first `count` items, which are sorted."""
    while count > 0 and items[count - 1] > item:
        items[count] = items[count - 1]
        count -= 1
    items[count] = item


@register_jitable(_nrt=False)
def cover(units: np.ndarray, count: int, bounds: np.ndarray, columns: np.ndarray) -> int:
    """List the columns of sorted units, once each. Unit u spans bounds[u, 0] to bounds[u, 1]."""
    q = reached = 0
    for k in range(count):
        for column in range(max(reached, bounds[units[k], 0]), bounds[units[k], 1]):
            columns[q] = column
            q += 1
        reached = bounds[units[k], 1]
    return q
