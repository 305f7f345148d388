"""ASD field spectrometers, through SpecDAL."""

import struct
from pathlib import Path

import numpy as np

from wavesift.io.assemble import Options
from wavesift.io.instruments.block import Block, library

_RATIOS = {"REF_TYPE": "reflectance", "TRANS_TYPE": "transmittance", "ABS_TYPE": "absorbance"}


def read(path: Path, options: Options) -> list[Block]:
    """What the header names: counts, or the target over its white reference."""
    table, header = library("specdal.reader", path).read_asd(str(path.resolve()))
    values, white = table.to_numpy(dtype=float).T
    quantity = _RATIOS.get(header["measurement_type"], "")
    notes = []
    if not quantity:
        notes = ["holds raw readings, which are not divided by the white reference."]
    elif np.isfinite(white).all():  # the oldest files hold the ratio, and no reference
        values = -np.log10(values / white) if quantity == "absorbance" else values / white
    # SpecDAL's axis is right only for steps of 1 nm.
    first, step = struct.unpack_from("<ff", path.read_bytes(), 191)
    axis = first + step * np.arange(len(values))
    # In plot.001 and plot.002, the extension tells the samples apart.
    names = [path.name] if path.suffix[1:].isdigit() else []
    return [Block(axis, values, "nm", quantity, names, notes=notes)]
