"""The options that say how to read spectra. Nothing heavy is imported here."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cyclopts import Group, Parameter

if TYPE_CHECKING:
    from wavesift.spectra.data import Spectra


@Parameter(name="*", group=Group("Reading", sort_key=7))
@dataclass(frozen=True, kw_only=True)
class Reading:
    references: Path | None = None
    """Table of reference values, with a column of sample ids or file names."""
    sheet: str | None = None
    """Sheet, MATLAB variable or OPUS block to read. Default: the first with spectra."""
    references_sheet: str | None = None
    """Sheet of the reference values. Default: the first with a table."""
    id_column: str | None = None
    """Column that names the samples. Default: one called sample, id, name or the like."""
    unit: str | None = None
    """Unit of the axis, if the files do not state it: nm, cm-1 or um."""
    quantity: str | None = None
    """What the values are, if the files do not state it: absorbance, transmittance or
    reflectance."""
    layout: str | None = None
    """Where the samples of a table are, if that is unclear: rows or columns."""
    decimal: str | None = None
    """Decimal mark, if it is unclear what 1,234 means: comma or point."""

    def read(self, paths: Sequence[Path], expected_axis: Any = None) -> "Spectra":
        """Read spectra. `expected_axis` is that of the model which they are for, if any."""
        from wavesift.io.spectra import read_spectra

        return read_spectra(paths, expected_axis=expected_axis, **asdict(self))
