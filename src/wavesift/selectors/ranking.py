"""Rankings of variables, and the subsets that follow from them."""

from collections.abc import Callable

import numpy as np

from wavesift.engine.scorer import Scorer

_BATCH_BYTES = 2**22
#: Up to this many prefixes are all scored. Beyond it, sizes step by a share of themselves.
_EVERY_PREFIX = 1000


def rank(scores: np.ndarray) -> np.ndarray:
    """Indices from the highest score down. Ties go to the lower index, and NaN comes last."""
    return np.argsort(-scores, kind="stable")


def as_mask(columns: np.ndarray | slice, p: int) -> np.ndarray:
    mask = np.zeros(p, dtype=bool)
    mask[columns] = True
    return mask


def flips(mask: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Copies of `mask`, each with one of `columns` switched."""
    masks = np.tile(mask, (len(columns), 1))
    masks[np.arange(len(columns)), columns] ^= True
    return masks


def in_batches(
    measure: Callable[[np.ndarray], np.ndarray],
    make: Callable[[slice], np.ndarray],
    count: int,
    p: int,
) -> np.ndarray:
    """Measure `count` masks, which `make` builds a slice at a time to keep memory small."""
    step = max(1, _BATCH_BYTES // p)
    return np.concatenate([measure(make(slice(i, i + step))) for i in range(0, count, step)])


def best_prefix(
    scorer: Scorer, entry: np.ndarray, steps: np.ndarray | None = None
) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """The prefix rule: let the columns in by turns, and keep the set with the least loss.

    `entry` is each column's turn; columns that share one enter together. `steps` are the turns
    after which to score, by default all. Returns the best mask, and the curve as `prefix_sizes`
    and `prefix_losses`.
    """
    turns = np.unique(entry) if steps is None else steps
    if len(turns) > _EVERY_PREFIX:
        spaced = np.geomspace(1, len(turns), _EVERY_PREFIX)
        turns = turns[np.unique(spaced.round().astype(int)) - 1]
    entry, turns = entry.astype(np.int32), turns.astype(np.int32)
    losses = in_batches(
        scorer.score, lambda part: entry <= turns[part, None], len(turns), len(entry)
    )
    sizes = np.searchsorted(np.sort(entry), turns, side="right")
    return entry <= turns[np.argmin(losses)], {"prefix_sizes": sizes, "prefix_losses": losses}


def turns_of(scores: np.ndarray) -> np.ndarray:
    """Each item's position in the ranking by `scores`."""
    return np.argsort(rank(scores))


def eliminate(scorer: Scorer, mask: np.ndarray) -> np.ndarray:
    """Remove variables one at a time for as long as the loss does not rise."""
    loss = scorer.loss(mask)
    while mask.sum() > 1:
        trials = flips(mask, np.flatnonzero(mask))
        row, least = scorer.best(trials)
        if least > loss:
            break
        mask, loss = trials[row], least
    return mask
