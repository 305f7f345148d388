"""Finding the rows that are repeated measurements of one sample."""

import numpy as np

from wavesift.engine.groups import group_codes, identical_rows, merge_groups
from wavesift.spectra.data import Spectra


def find_replicates(
    spectra: Spectra, column: str | None = None
) -> tuple[np.ndarray | None, str | None]:
    """Group rows by `column`, or else by sample id. Identical spectra always share a group.

    Returns each row's group number and a sentence that says so; None for both when every
    row stands alone.
    """
    n_rows = len(spectra)
    name = column or spectra.id_column
    named = group_codes(spectra.column(name) if name else None, n_rows)
    codes = merge_groups(named, identical_rows(spectra.values))
    n_groups = int(codes.max()) + 1
    if n_groups == n_rows:
        return None, None
    reasons = []
    if named.max() + 1 < n_rows:
        reasons.append(f"share a value of '{name}'" if column else f"share a sample id ('{name}')")
    if n_groups <= named.max():
        reasons.append("have identical spectra")
    return codes, (
        f"Rows that {' or '.join(reasons)} were grouped as replicates: {n_rows} rows form "
        f"{n_groups} groups, each kept together in every split."
    )
