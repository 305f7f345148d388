"""Decision trees that are stored as arrays."""

import numpy as np


def leaves(
    X: np.ndarray,
    roots: np.ndarray,
    children: np.ndarray,
    columns: np.ndarray,
    thresholds: np.ndarray,
) -> np.ndarray:
    """The leaf that each row reaches from each root. Raises ValueError for malformed trees.

    A row goes to a node's second child if its value, in single precision, is above the threshold.
    A leaf's children are negative.
    """
    children, columns = children.astype(int), columns.astype(int)
    branches = children[:, 0] >= 0
    if not len(children) == len(columns) == len(thresholds):
        raise ValueError("a tree's lists differ in length")
    backward = children[branches] <= np.flatnonzero(branches)[:, None]
    if backward.any() or children.max() >= len(children):
        raise ValueError("a tree's branches do not lead to leaves")
    if columns.min() < 0 or columns.max() >= X.shape[1]:
        raise ValueError("a tree asks for a column that does not exist")
    X, nodes = X.astype(np.float32, copy=False), np.tile(roots.astype(int), (len(X), 1))
    while branches[nodes].any():
        right = np.take_along_axis(X, columns[nodes], axis=1) > thresholds[nodes]
        nodes = np.where(branches[nodes], children[nodes, right.astype(int)], nodes)
    return nodes
