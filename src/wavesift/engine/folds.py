"""Cross-validation folds and Monte Carlo hold-outs that keep groups whole."""

from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from wavesift.engine.groups import group_codes, group_means
from wavesift.errors import InputError

#: The rows to train on and the rows to test on.
Split = tuple[np.ndarray, np.ndarray]
HOLDOUT_SHARE = 5 / 39
_MAX_RESAMPLED_ROWS = 20_000_000


@dataclass(frozen=True, eq=False)
class Folds:
    """Which rows each fold trains on and tests on: boolean matrices of shape (folds, rows).

    Iterating gives (train, test) index arrays, as scikit-learn's splitters do.
    """

    train: np.ndarray
    test: np.ndarray

    @classmethod
    def holding_out(cls, test: np.ndarray) -> "Folds":
        """Folds that train on every row that they do not test on."""
        return cls(~test, test)

    def __len__(self) -> int:
        return len(self.test)

    def __iter__(self) -> Iterator[Split]:
        for train, test in zip(self.train, self.test, strict=True):
            yield np.flatnonzero(train), np.flatnonzero(test)


@dataclass(frozen=True)
class MonteCarloCV:
    """Monte Carlo cross-validation with y-block hold-outs, for use as `cv`.

    Parameters
    ----------
    n_resamples : int, default=10000
    share : float, default=5/39
        The share of the samples in each hold-out. The default is the lactate paper's.
    random_state : int, default=0
    """

    n_resamples: int = 10_000
    share: float = HOLDOUT_SHARE
    random_state: int = 0

    def folds(self, y: np.ndarray, groups: Any = None) -> Folds:
        """Draw the hold-outs."""
        if not 0 < self.n_resamples * len(y) <= _MAX_RESAMPLED_ROWS:
            raise InputError(
                f"With {len(y):,} rows, Monte Carlo cross-validation takes from 1 to "
                f"{_MAX_RESAMPLED_ROWS // len(y):,} resamples; found {self.n_resamples:,}."
            )
        rng = np.random.default_rng(self.random_state)
        return y_block_holdouts(y, groups, self.share, self.n_resamples, rng)


def make_folds(cv: Any, y: np.ndarray, groups: Any = None) -> Folds:
    """Turn a `cv` argument into folds.

    Parameters
    ----------
    cv : int, splitter, array or iterable
        A number K sorts the groups by y and deals them to K folds in turn. Otherwise: a
        scikit-learn splitter, each row's fold number, or (train, test) index pairs.
        A splitter that would part a group is applied to the groups, not the rows.
    y : ndarray of shape (n,)
        The target, or class codes.
    groups : array-like of shape (n,), optional
        Labels of the rows that must stay together.
    """
    codes = group_codes(groups, len(y))
    if isinstance(cv, Integral):
        return _interleaved(int(cv), y, codes)
    if isinstance(cv, MonteCarloCV):
        return cv.folds(y, codes)
    if isinstance(cv, str | float) or cv is None:
        raise InputError(f"cv must be a number of folds, a splitter or a list; found {cv!r}.")
    if hasattr(cv, "split"):
        folds = _from_splitter(cv, y, None if groups is None else codes)
    elif isinstance(cv, Folds):
        folds = cv
    else:
        folds = _from_listing(list(cv), len(y))
    if not len(folds) or folds.train.sum(axis=1).min() < 2 or not folds.test.any():
        raise InputError("Each fold needs two or more training rows, and some rows to test on.")
    if _parts_a_group(folds, codes):
        raise InputError(
            "The folds put a row, or replicates of one sample, on both sides of a split. "
            "Pass cv as a number, or folds that keep each group whole."
        )
    return folds


def y_block_holdouts(
    y: np.ndarray, groups: Any, share: float, count: int, rng: np.random.Generator
) -> Folds:
    """`count` hold-outs, each with one random group from every block of the y-sorted groups.

    The number of blocks is `share` of the groups. Larger blocks come first.
    """
    codes = group_codes(groups, len(y))
    order = np.argsort(group_means(y, codes), kind="stable")
    blocks = holdout_size(share, len(order))
    sizes = len(order) // blocks + (np.arange(blocks) < len(order) % blocks)
    picks = np.cumsum(sizes) - sizes + (rng.random((count, blocks)) * sizes).astype(int)
    return _holding_out_groups(order[picks], codes)


def random_holdouts(
    n_rows: int, groups: Any, share: float, count: int, rng: np.random.Generator
) -> Folds:
    """`count` hold-outs, each of a random `share` of the groups (rounded up)."""
    codes = group_codes(groups, n_rows)
    n_groups = int(codes.max()) + 1
    held = holdout_size(np.ceil(share * n_groups - 1e-9) / n_groups, n_groups)
    picks = np.argpartition(rng.random((count, n_groups)), held, axis=1)[:, :held]
    return _holding_out_groups(picks, codes)


def holdout_size(share: float, n_groups: int) -> int:
    """The number of groups in a hold-out: at least one, and leaving at least two."""
    if n_groups < 3:
        raise InputError(f"A hold-out needs at least 3 distinct samples; found {n_groups}.")
    return int(np.clip(np.floor(share * n_groups + 0.5), 1, n_groups - 2))


def _holding_out_groups(picks: np.ndarray, codes: np.ndarray) -> Folds:
    held = np.zeros((len(picks), codes.max() + 1), dtype=bool)
    np.put_along_axis(held, picks, True, axis=1)
    return Folds.holding_out(held[:, codes])


def _interleaved(n_folds: int, y: np.ndarray, codes: np.ndarray) -> Folds:
    n_groups = int(codes.max()) + 1
    if n_folds < 2:
        raise InputError(f"Cross-validation needs at least 2 folds; found {n_folds}.")
    if n_groups < max(n_folds, 3):
        kind = "rows" if n_groups == len(y) else "groups of replicates"
        raise InputError(
            f"{n_folds} folds need at least {max(n_folds, 3)} {kind}; found {n_groups} "
            f"(n_samples={len(y)}). Use fewer folds, add samples or check the groups."
        )
    fold = np.empty(n_groups, dtype=int)
    fold[np.argsort(group_means(y, codes), kind="stable")] = np.arange(n_groups) % n_folds
    return Folds.holding_out(fold[codes] == np.arange(n_folds)[:, None])


def _from_splitter(splitter: Any, y: np.ndarray, codes: np.ndarray | None) -> Folds:
    from sklearn.utils.metadata_routing import get_routing_for_object

    rows = np.empty((len(y), 1))
    if codes is not None and get_routing_for_object(splitter).consumes("split", ["groups"]):
        return _from_listing(list(splitter.split(rows, y, codes)), len(y))
    folds = _from_listing(list(splitter.split(rows, y)), len(y))
    if codes is None or not _parts_a_group(folds, codes):
        return folds
    first = np.unique(codes, return_index=True)[1]
    of_groups = _from_listing(list(splitter.split(rows[first], y[first])), len(first))
    return Folds(of_groups.train[:, codes], of_groups.test[:, codes])


def _from_listing(items: list[Any], n_rows: int) -> Folds:
    if len(items) == n_rows and all(np.isscalar(item) for item in items):
        labels = np.asarray(items)
        return Folds.holding_out(labels == np.unique(labels)[:, None])
    sides = np.zeros((2, len(items), n_rows), dtype=bool)
    for fold, pair in enumerate(items):
        if np.isscalar(pair) or len(pair) != 2:
            raise InputError("cv must hold (train, test) index pairs, or a fold for every row.")
        for side, rows in zip(sides, map(np.asarray, pair), strict=True):
            side[fold, rows] = True
            if rows.dtype != bool and side[fold].sum() != len(rows):
                raise InputError(f"Fold {fold} lists a row twice. List each row once.")
    return Folds(sides[0], sides[1])


def _parts_a_group(folds: Folds, codes: np.ndarray) -> bool:
    if codes.max() + 1 == len(codes):
        return bool((folds.train & folds.test).any())
    trained = np.zeros((len(folds), codes.max() + 1), dtype=bool)
    fold, row = np.nonzero(folds.train)
    trained[fold, codes[row]] = True
    return bool((trained[:, codes] & folds.test).any())
