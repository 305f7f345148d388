"""Shrinking a selection to a given number of variables."""

from collections.abc import Sequence

import numpy as np

from wavesift.selectors.problem import Problem
from wavesift.selectors.ranking import flips, rank

_ONE_BY_ONE = 40


def shrink(
    problem: Problem, mask: np.ndarray, scores: np.ndarray, sizes: Sequence[int]
) -> list[np.ndarray]:
    """The selection at each of `sizes`, or as it stands where it is already smaller.

    A large selection sheds the tenth with the smallest coefficients at a time. From 40
    variables down, the one whose absence costs least goes. A model without coefficients
    drops variables in order of their scores.
    """
    mask, reached = mask.copy(), {}
    for size in sorted(sizes, reverse=True):
        while (columns := np.flatnonzero(mask)).size > size:
            if not problem.has_components:
                mask[columns[rank(scores[columns])[size:]]] = False
            elif columns.size > _ONE_BY_ONE:
                weights = problem.linear.importance(columns, problem.linear.components(columns))
                mask[columns[rank(weights)[max(size, int(0.9 * columns.size)) :]]] = False
            else:
                mask[columns[problem.scorer.best(flips(mask, columns))[0]]] = False
        reached[size] = mask.copy()
    return [reached[size] for size in sizes]
