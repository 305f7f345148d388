"""Sequential floating search (Pudil, Novovicova and Kittler, 1994), over any scorer."""

import numpy as np

from wavesift.engine.scorer import Scorer
from wavesift.selectors.ranking import flips

Records = dict[int, tuple[np.ndarray, float]]


def floating_search(scorer: Scorer, *, forward: bool, stop_size: int | None = None) -> Records:
    """The best subset found at each size, adding (SFFS) or removing (SBFS) one column a step.

    After each step the search backtracks for as long as that beats both the current subset and
    the record of the size that it returns to. Pudil asks only for the second. Asking for both
    saves many subsets; a backtrack that is not taken still counts as a find.

    Parameters
    ----------
    scorer : Scorer
        Gives the loss of subsets.
    forward : bool
        Start from no column rather than from all.
    stop_size : int, optional
        The size at which to end. By default every size is visited.

    Returns
    -------
    dict
        For each size, in ascending order, the mask of its best subset and that subset's loss.
    """
    n = scorer.n_features
    stop = (n if forward else 1) if stop_size is None else stop_size
    if not 1 <= stop <= n:
        raise ValueError(f"Cannot stop at {stop} of {n} variables; choose from 1 to {n}.")
    current = np.full(n, not forward)
    visited: Records = {} if forward else {n: (current, scorer.loss(current))}
    declined: Records = {}
    while current.sum() != stop:
        current, loss, moved = _best_flip(scorer, current, current != forward)
        _keep_if_better(visited, current, loss)
        while (current == forward).sum() > 2:
            movable = current == forward
            movable[moved] = False
            trial, trial_loss, _ = _best_flip(scorer, current, movable)
            if not (trial_loss < loss and _keep_if_better(visited, trial, trial_loss)):
                _keep_if_better(declined, trial, trial_loss)
                break
            current, loss = trial, trial_loss
    for mask, loss in declined.values():
        _keep_if_better(visited, mask, loss)
    return dict(sorted(visited.items()))


def best_size(records: Records, slack: float = 0.0) -> int:
    """The smallest size whose loss is within `slack` of the least."""
    least = min(loss for _, loss in records.values())
    return min(size for size, (_, loss) in records.items() if loss <= least + slack)


def _best_flip(
    scorer: Scorer, mask: np.ndarray, movable: np.ndarray
) -> tuple[np.ndarray, float, int]:
    """Flip the one movable column that gives the least loss. Ties favour the first columns."""
    columns = np.flatnonzero(movable)
    if mask[columns[0]]:
        columns = columns[::-1]
    trials = flips(mask, columns)
    row, loss = scorer.best(trials)
    return trials[row].copy(), loss, int(columns[row])


def _keep_if_better(records: Records, mask: np.ndarray, loss: float) -> bool:
    size = int(mask.sum())
    better = size not in records or loss < records[size][1]
    if better:
        records[size] = (mask, loss)
    return better
