"""One pulse recording, as every reader returns it."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd


def _no_markers() -> pd.DataFrame:
    return pd.DataFrame({"onset": pd.Series(dtype=float), "label": pd.Series(dtype=str)})


@dataclass(frozen=True, eq=False)
class Recording:
    """An evenly sampled pulse wave whose first sample is at 0 s.

    Attributes
    ----------
    signal : ndarray
        The samples, with NaN in gaps.
    rate : float
        Samples per second.
    name : str
        What messages and tables call the recording.
    channel : str
        The name of the pulse channel in its file.
    markers : DataFrame
        The file's events: ``onset`` in seconds, ``label`` and, if known, ``duration``.
    sources : tuple of Path
        The files that it was read from.
    notes : tuple of str
        What the reader wants the user to know.
    """

    signal: np.ndarray
    rate: float
    name: str
    channel: str = ""
    markers: pd.DataFrame = field(default_factory=_no_markers)
    sources: tuple[Path, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def duration(self) -> float:
        """The length in seconds."""
        return len(self.signal) / self.rate
