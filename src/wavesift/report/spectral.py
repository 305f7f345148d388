"""Drawing along a spectral axis: in the user's unit, never across a gap, at any length."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from wavesift.engine.axis import gap_starts, runs
from wavesift.report.style import ORANGE, axis_label
from wavesift.spectra.data import Spectra

#: No figure is wide enough to tell more places on the axis apart.
_PLACES = 700


class SpectralAxis:
    """The axis of some spectra. Each column covers a cell from `low` to `high`."""

    def __init__(self, spectra: Spectra) -> None:
        self.values, self.unit = np.asarray(spectra.axis, dtype=float), spectra.unit
        self.starts, self.rising = gap_starts(self.values), self.values[-1] >= self.values[0]
        steps = np.where(self.starts[1:], np.nan, np.abs(np.diff(self.values)))
        before, after = np.append(np.nan, steps), np.append(steps, np.nan)
        usual = np.nanmedian(steps) if np.isfinite(steps).any() else 1.0
        half = np.nan_to_num(np.fmax(before, after), nan=usual) / 2
        self.low, self.high = self.values - half, self.values + half
        self.span = float(self.low.min()), float(self.high.max())

    @property
    def limits(self) -> tuple[float, float]:
        """From left to right. Wavenumbers descend."""
        return (self.span[1], self.span[0]) if self.unit == "cm-1" else self.span

    def label(self, ax: Axes) -> None:
        """Make this the x axis."""
        ax.set(xlim=self.limits, xlabel=axis_label(self.unit))

    def trace(self, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The points of a line, broken at gaps. A long one keeps its highs and lows."""
        y, kept = np.asarray(y, dtype=float), np.arange(len(y))
        if len(y) > 2 * _PLACES:
            missing = np.isnan(y)
            edges = np.flatnonzero(self.starts[1:] | (missing[1:] != missing[:-1]))
            kept = np.unique(np.r_[0, peaks(y), peaks(-y), edges, edges + 1, len(y) - 1])
        breaks = np.flatnonzero(self.starts[kept])[1:]
        return np.insert(self.values[kept], breaks, np.nan), np.insert(y[kept], breaks, np.nan)

    def line(self, ax: Axes, y: np.ndarray, **style: Any) -> None:
        """Draw one value for each column. One with no neighbour gets a dot."""
        x, y = self.trace(y)
        known = np.pad(np.isfinite(y), 1)
        if (alone := known[1:-1] & ~known[:-2] & ~known[2:]).any():
            style |= {"marker": ".", "markevery": alone}
        ax.plot(x, y, **style)

    def steps(self, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The outline of bars that are one cell wide, or one place if the cells are finer."""
        points = []
        for start, stop in runs(np.ones(len(y), dtype=bool), self.starts):
            firsts = np.arange(start, stop, -(-len(y) // _PLACES))
            heights = np.maximum.reduceat(y[:stop], firsts)
            changes = np.append(True, np.diff(heights) != 0)
            near, far = (self.low, self.high) if self.rising else (self.high, self.low)
            edges = np.append(near[firsts[changes]], far[stop - 1])
            outline = np.repeat(edges, 2)[1:-1], np.repeat(heights[changes], 2)
            points += [np.array(outline), np.full((2, 1), np.nan)]
        x, heights = np.hstack(points)
        return x, heights

    def extent(self, start: int, stop: int) -> tuple[float, float]:
        """The part of the axis that a run of columns covers."""
        return self.low[start:stop].min(), self.high[start:stop].max()

    def shade(self, ax: Axes, mask: np.ndarray, label: str | None = None) -> None:
        """Mark the selected columns from top to bottom."""
        spans: list[list[float]] = []
        for low, high in sorted(self.extent(*run) for run in runs(mask, self.starts)):
            if spans and low - spans[-1][1] < np.ptp(self.span) / (2 * _PLACES):
                spans[-1][1] = high
            else:
                spans.append([low, high])
        corners = np.array([[(a, 0), (a, 1), (b, 1), (b, 0)] for a, b in spans])
        patch = PathPatch(
            Path.make_compound_path_from_polys(corners.reshape(-1, 4, 2)),
            transform=ax.get_xaxis_transform(),
            facecolor=(ORANGE, 0.33),
            edgecolor=(ORANGE, 0.33),
            linewidth=0.4,
            zorder=0,
            label=label,
        )
        ax.add_artist(patch)

    def pixels(self, rows: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Cut the axis into equal parts: their centres, and each row's mean in each.

        A part that lies in a gap is NaN.
        """
        edges, order = np.linspace(*self.span, count + 1), np.argsort(self.values)
        centres, image = (edges[1:] + edges[:-1]) / 2, np.full((len(rows), count), np.nan)
        bounds = np.searchsorted(self.values[order], edges)
        for k, centre in enumerate(centres):
            inside = order[bounds[k] : bounds[k + 1]]
            if not len(inside):
                near = order[max(bounds[k] - 1, 0) : bounds[k] + 1]
                inside = near[(self.low[near] <= centre) & (centre <= self.high[near])][:1]
            if len(inside):
                image[:, k] = rows[:, inside].mean(axis=1)
        return centres, image


def peaks(y: np.ndarray, count: int = _PLACES) -> np.ndarray:
    """The position of the highest value in each of at most `count` equal blocks."""
    size = -(-len(y) // count)
    padded = np.pad(np.nan_to_num(y, nan=-np.inf), (0, -len(y) % size), constant_values=-np.inf)
    return padded.reshape(-1, size).argmax(axis=1) + np.arange(0, len(y), size)
