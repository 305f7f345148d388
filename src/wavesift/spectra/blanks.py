"""Finding the blank that belongs to each spectrum."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from wavesift.columns import match_column, name_key
from wavesift.engine.axis import locate
from wavesift.errors import InputError, listing, suggest
from wavesift.spectra.data import Spectra


@dataclass(frozen=True, eq=False)
class Blanks:
    """Raw spectra of blanks.

    Attributes
    ----------
    values : ndarray of shape (k, p)
    groups : tuple of str
        The group of each; "" if they serve all samples.
    axis : ndarray of shape (p,) or None
        Their axis, until a fit has put them on its own.
    """

    values: np.ndarray
    groups: tuple[str, ...]
    axis: np.ndarray | None = None

    @classmethod
    def find(cls, spectra: Spectra, name: str, column: str, by: str) -> Self:
        """The rows that have `name` in `column`, or as their id. There must be some."""
        labels = _keys(spectra.column(column) if column else pd.Series(spectra.names))
        rows = _named_rows(spectra, name, column)
        if not len(rows):
            where = f"in column '{column}'" if column else "as its id"
            raise InputError(
                f"{spectra.origin}: no spectrum has '{name}' {where}, so there is no blank to "
                f"subtract. {suggest(name, dict.fromkeys(labels))}"
            )
        groups = _groups(spectra, by)
        return cls(spectra.values[rows], tuple(groups[row] for row in rows), spectra.axis)

    def on_axis(self, axis: np.ndarray) -> "Blanks":
        """The blanks at the positions of `axis`, which may be a part of theirs."""
        columns = np.arange(len(axis)) if self.axis is None else locate(axis, self.axis)
        if (columns < 0).any():
            raise InputError("The blank does not cover the axis of the spectra.")
        return Blanks(self.values[:, columns], self.groups)

    def serving(
        self, spectra: Spectra, name: str, column: str, by: str
    ) -> tuple[list[np.ndarray], np.ndarray]:
        """Each group's blanks, and each spectrum's group.

        New spectra that bring blanks of their own use those, and the others use the stored ones.
        """
        groups = _groups(spectra, by)
        stored: dict[str, list[np.ndarray]] = {}
        for group, values in zip(self.groups, self.values, strict=True):
            stored.setdefault(group, []).append(values)
        brought: dict[str, list[np.ndarray]] = {}
        for row in _named_rows(spectra, name, column):
            brought.setdefault(groups[row], []).append(spectra.values[row])
        for group, rows in brought.items():
            if not {r.tobytes() for r in rows} <= {r.tobytes() for r in stored.get(group, [])}:
                stored[group] = rows
        codes, distinct = pd.factorize(np.array(groups, dtype=object))
        if lacking := [group for group in distinct if group not in stored]:
            raise InputError(
                f"{spectra.origin}: there is no blank for {by} {listing(lacking)}. Add for each "
                f"a spectrum with '{name}' " + (f"in column '{column}'." if column else "as id.")
            )
        return [np.array(stored[group]) for group in distinct], codes


def _keys(column: pd.Series) -> list[str]:
    """Labels that are equal whether a file wrote 1 or 1.0, Blank or blank."""
    return [
        "" if pd.isna(cell) else f"{cell:.15g}" if isinstance(cell, float) else name_key(cell)
        for cell in column.tolist()
    ]


def _named_rows(spectra: Spectra, name: str, column: str) -> np.ndarray:
    if not column:
        labels = pd.Series(spectra.names if spectra.id_column else [""] * len(spectra))
    elif found := match_column(spectra.samples.columns, column, spectra.origin):
        labels = spectra.samples[found]
    else:
        return np.empty(0, dtype=int)
    if pd.api.types.is_numeric_dtype(labels):
        return np.flatnonzero(labels == pd.to_numeric(name, errors="coerce"))
    return np.flatnonzero([key == name_key(name) for key in _keys(labels)])


def _groups(spectra: Spectra, by: str) -> list[str]:
    if not by:
        return [""] * len(spectra)
    groups = _keys(spectra.column(by))
    if "" in groups:
        raise InputError(
            f"{spectra.place(groups.index(''))}: '{by}' is empty, so the spectrum's blank is "
            "unknown. Fill it in."
        )
    return groups
