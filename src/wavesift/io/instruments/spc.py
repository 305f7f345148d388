"""Galactic SPC, through spc-io. No library reads the old format, which is simple."""

import struct
from pathlib import Path

import numpy as np

from wavesift.errors import InputError
from wavesift.io import limits
from wavesift.io.assemble import Options
from wavesift.io.instruments.block import ADVICE, Block, library

_X_LABELS = {1: "cm-1", 2: "µm", 3: "nm", 13: "cm-1"}
_Y_LABELS = {2: "absorbance", 10: "log(1/R)", 128: "transmittance", 129: "reflectance"}
_NEW, _OLD = b"K", b"M"
_OLD_HEADER = 256


def read(path: Path, options: Options) -> list[Block]:
    """Every spectrum in the file, in the order in which they are stored."""
    with path.open("rb") as file:
        start = file.read(32)
        if start[1:2] == _OLD:
            return [_read_old(start + file.read())]
        if start[1:2] != _NEW:
            raise InputError(
                f"{path}: this is not a Galactic SPC file; Shimadzu and others give their own "
                f"formats the same extension. {ADVICE}"
            )
        n_points, first, last, n_spectra, x_type, y_type = struct.unpack_from("<IddIBB", start, 4)
        own_axes = start[0] & 0x40
        limits.check_shape(path, n_spectra, 1 if own_axes else n_points)
        if not own_axes and 2 * n_points * n_spectra > path.stat().st_size:
            raise ValueError("it is shorter than its header says")
        file.seek(0)
        raw = library("spc_io", path).SpcRaw.from_bytes_io(file)
    if not start[0] & 0x04:  # spc-io scales by the exponent that only a multifile need set
        raw.subs[0].header.subexp = raw.main_header.fexp
    labels = _X_LABELS.get(x_type, ""), _Y_LABELS.get(y_type, "")
    if own_axes:
        return [Block(sub.xarray, sub.yarray, *labels) for sub in raw.subs]
    axis = raw.xarray if start[0] & 0x80 else np.linspace(first, last, n_points)
    return [Block(axis, np.array([sub.yarray for sub in raw.subs]), *labels)]


def _read_old(content: bytes) -> Block:
    flags, exponent, n_points, first, last, x_type, y_type = struct.unpack_from(
        "<BxhfffBB", content
    )
    if flags & 0x85:
        raise ValueError("of the old format, only single, evenly spaced 32-bit spectra are read")
    # Each value is a signed 32-bit integer whose high half comes first.
    halves = np.frombuffer(content, "<u2", 2 * int(n_points), _OLD_HEADER).reshape(-1, 2)
    values = halves[:, ::-1].copy().view("<i4")[:, 0] * 2.0 ** (exponent - 32)
    axis = np.linspace(first, last, len(values))
    return Block(axis, values, _X_LABELS.get(x_type, ""), _Y_LABELS.get(y_type, ""))
