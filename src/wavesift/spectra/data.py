"""A set of spectra on one axis, with what is known about each sample."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from wavesift.errors import InputError, listing, suggest


@dataclass(frozen=True, eq=False)
class Spectra:
    """Spectra in rows.

    Attributes
    ----------
    values : ndarray of shape (n, p)
        Finite float64 readings.
    axis : ndarray of shape (p,)
        The position of each column, strictly rising or strictly falling.
    unit : str
        The axis unit: "nm", "cm-1", or "" when the file does not say.
    samples : DataFrame with n rows
        The other columns: ids, reference values, groups.
    id_column : str or None
        The column of `samples` that names each sample.
    quantity : str
        What the values are: "absorbance", "transmittance", "reflectance", or "" if unknown.
    sources : tuple of Path
        Every file that was read.
    notes : tuple of str
        What the user should know about how the files were read.
    """

    values: np.ndarray
    axis: np.ndarray
    unit: str = ""
    samples: pd.DataFrame = field(default_factory=pd.DataFrame)
    id_column: str | None = None
    quantity: str = ""
    sources: tuple[Path, ...] = ()
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.values)

    def __repr__(self) -> str:
        span = f"{self.axis[0]:g} to {self.axis[-1]:g} {self.unit}".strip()
        columns = listing(self.samples.columns) or "none"
        return f"Spectra({len(self)} x {self.axis.size}, {span}; other columns: {columns})"

    @property
    def origin(self) -> str:
        """Where the spectra came from, for messages."""
        return listing(self.sources, 2) or "the data"

    @property
    def names(self) -> list[str]:
        """Each sample's id, or its row number counted from 1."""
        if self.id_column is None:
            return [str(row + 1) for row in range(len(self))]
        return ["" if pd.isna(name) else str(name) for name in self.samples[self.id_column]]

    def column(self, name: str) -> pd.Series:
        """A column of `samples`, found whatever its letter case and stray spaces."""
        if name in self.samples.columns:
            return self.samples[name]
        wanted = name.strip().casefold()
        found = [c for c in self.samples.columns if str(c).strip().casefold() == wanted]
        if len(found) > 1:
            raise InputError(
                f"{self.origin}: '{name}' could be any of the columns {listing(found)}. "
                "Spell it exactly."
            )
        if not found:
            advice = "Give the reference values with --references FILE."
            if set(self.samples.columns) - {self.id_column}:
                advice = suggest(name, self.samples.columns)
            raise InputError(f"{self.origin}: there is no column '{name}'. {advice}")
        return self.samples[found[0]]

    def take(self, rows: np.ndarray) -> Self:
        """The spectra of some rows, given as indices or as a mask."""
        samples = self.samples
        if len(samples):
            samples = samples.iloc[rows].reset_index(drop=True)
        return replace(self, values=self.values[rows], samples=samples)
