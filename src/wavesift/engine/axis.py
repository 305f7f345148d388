"""Where an axis has gaps, and the intervals that a selection forms on it."""

import numpy as np

_GAP_RATIO = 2.5
_NEIGHBOURS = 5


def is_monotonic(values: np.ndarray) -> bool:
    """Whether values only rise or only fall."""
    steps = np.diff(values)
    return bool((steps > 0).all() or (steps < 0).all())


def usual_step(axis: np.ndarray) -> float:
    """The median distance between neighbours; 0 for a single point."""
    return float(np.median(np.abs(np.diff(axis)))) if len(axis) > 1 else 0.0


def gap_starts(axis: np.ndarray) -> np.ndarray:
    """Mark each column that begins a stretch of the axis: the first, and any after a gap.

    A gap is a step more than 2.5 times the median of the steps around it, so a grid that
    widens gradually, or whose labels are rounded, has none.
    """
    steps = np.abs(np.diff(np.asarray(axis, dtype=float)))
    starts = np.zeros(len(axis), dtype=bool)
    starts[0] = True
    if steps.size > 1 and steps.max() > _GAP_RATIO * steps.min():
        padded = np.pad(steps, _NEIGHBOURS, mode="reflect")
        around = np.lib.stride_tricks.sliding_window_view(padded, 2 * _NEIGHBOURS + 1)
        starts[1:] = steps > _GAP_RATIO * np.median(around, axis=1)
    return starts


def runs(mask: np.ndarray, starts: np.ndarray) -> list[tuple[int, int]]:
    """The (start, stop) of each run of selected columns. A gap ends a run."""
    apart = np.ones(len(mask) + 1, dtype=bool)  # whether a run cannot go on into a column
    apart[1:-1] = starts[1:] | (mask[:-1] != mask[1:])
    first, last = (mask & apart[:-1]).nonzero()[0], (mask & apart[1:]).nonzero()[0]
    return list(zip(first.tolist(), (last + 1).tolist(), strict=True))


def intervals(mask: np.ndarray, axis: np.ndarray) -> list[tuple[float, float]]:
    """The selected intervals as (low, high) axis values, in rising order."""
    ends = [(float(axis[a]), float(axis[b - 1])) for a, b in runs(mask, gap_starts(axis))]
    return sorted((min(pair), max(pair)) for pair in ends)


def locate(wanted: np.ndarray, axis: np.ndarray, tolerance: float | np.ndarray = 0.0) -> np.ndarray:
    """The column of `axis` that holds each wanted value, or -1 where none does."""
    order = np.argsort(axis)
    ordered = axis[order]
    above = np.searchsorted(ordered, wanted).clip(0, len(axis) - 1)
    below = np.maximum(above - 1, 0)
    closer = np.abs(ordered[below] - wanted) < np.abs(ordered[above] - wanted)
    nearest = np.where(closer, below, above)
    return np.where(np.abs(ordered[nearest] - wanted) <= tolerance, order[nearest], -1)
