"""Everything that the PLS kernels read and write, as one value."""

from typing import NamedTuple

import numpy as np
from numba import types

AUTO, DIRECT, KERNEL, GRAM, SINGLE = range(5)
FORMS = {"auto": AUTO, "direct": DIRECT, "kernel": KERNEL, "gram": GRAM}

#: Slots of `Engine.tally`. The columns that the kernel matrix now holds follow them.
EVALUATIONS, FALLBACKS, COMPONENTS, IN_KERNEL, TALLIES = range(5)
#: Columns that enter the kernel matrix at once.
PANEL = 128


class Engine(NamedTuple):
    """The data, the folds and the workspace of one PLS scorer.

    Lane 0 of block 0 trains on all rows; the folds take the lanes after it. Rows are padded
    to a multiple of eight with zeros. From `data` on, each field is a place in `memory`,
    counted in units of eight numbers.
    """

    memory: np.ndarray
    gram: np.ndarray  # (blocks, p, p, lanes) centred X'X of each fold, or empty
    tally: np.ndarray
    keys: np.ndarray  # a hash table from subsets ...
    known: np.ndarray  # ... to (loss, components)
    unit: float  # of a loss, in the user's y
    tolerance: float
    rule_factor: float
    n_held: float  # held-out errors in a PRESS
    fit_address: int  # see `engine.jit.by_address`
    rule: int
    form: int
    scaled: int
    rows: int
    n_samples: int
    n_features: int
    n_responses: int
    n_blocks: int
    cap: int

    data: int  # X, column by column
    responses: int
    energy: int  # each column's sum of squares
    noise: int  # each column's sum of squared rounding errors
    train: int
    test: int
    lone: int  # one lane of `train` and of `test`, laid along the lanes
    testing: int  # 1 in the lanes that hold a fold
    scales: int  # 1 / variance, per block and column
    means: int  # for the Gram form: training means of X, ...
    cross: int  # ... X'y, ...
    moments: int  # ... and the mean and sum of squares of y

    press: int  # (blocks, cap + 1) held-out sums of squares, ...
    fitted: int  # ... training sums of squares, ...
    quartic: int  # ... held-out sums of fourth powers, ...
    doubt: int  # ... and (cap + 1) squared bounds on the rounding error
    coefficients: int  # (counts, responses, columns), from the most components down
    curve: int

    triangle: int  # how each score was orthogonalised
    inverses: int  # 1 / t't
    loadings: int  # of y on each score
    unmixed: int  # the same, for the scores as they were before orthogonalising
    churn: int  # the energy now in the kernel matrix, and all that has passed through it
    error: int
    residual: int
    masked: int
    scores: int
    directions: int
    subset: int
    panel: int
    kernel: int


def _numba_type(name: str, annotation: type) -> types.Type:
    if annotation is np.ndarray:
        return types.int64[::1] if name in ("tally", "keys") else types.float64[::1]
    return types.float64 if annotation is float else types.int64


ENGINE_TYPE = types.NamedTuple(
    [_numba_type(*field) for field in Engine.__annotations__.items()], Engine
)
