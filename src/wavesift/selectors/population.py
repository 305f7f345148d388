"""Populations of random subsets, as model population analysis draws them."""

import numpy as np

from wavesift.selectors.ranking import rank


def weighted_masks(weights: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Weighted binary matrix sampling: column j is in exactly round(count * weights[j]) rows."""
    ones = np.floor(count * weights + 0.5).astype(np.int32)
    columns = np.arange(count, dtype=np.int32) < ones[:, None]
    open_ = (ones > 0) & (ones < count)
    columns[open_] = rng.permuted(columns[open_], axis=1)
    return np.ascontiguousarray(columns.T)


def repair(masks: np.ndarray, allowed: np.ndarray, least: int, rng: np.random.Generator) -> None:
    """Top up the rows that hold fewer than `least` columns with random `allowed` ones."""
    for row in np.flatnonzero(np.count_nonzero(masks, axis=1) < least):
        masks[row, rng.choice(allowed, min(least, len(allowed)), replace=False)] = True


def elite(losses: np.ndarray, share: float) -> np.ndarray:
    """The rows with the least loss, best first."""
    return rank(-losses)[: max(1, int(share * len(losses) + 0.5))]
