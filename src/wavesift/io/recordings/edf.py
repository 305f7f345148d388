"""EDF, EDF+ and BDF files, through edfio."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from wavesift.errors import InputError, caught_warnings
from wavesift.io.limits import parsing
from wavesift.io.recordings.common import LONG_SIGNAL, check_length, pick_channel, settle_rate
from wavesift.lazy import require
from wavesift.ppg.recording import Recording

_SAMPLES_AT_ONCE = 2**21


def read(path: Path, name: str, rate: float | None, channel: str | None) -> Recording:
    """Read the pulse channel and the annotations."""
    edfio = require("edfio", "ppg", "Reading EDF files")
    reader = edfio.read_bdf if path.suffix.lower() == ".bdf" else edfio.read_edf
    with parsing(path, "EDF"), caught_warnings() as caught:
        edf = reader(path, header_encoding="latin-1")
        pulse = edf.signals[pick_channel(edf.labels, channel, path)]
        rate = settle_rate(pulse.sampling_frequency, rate, path)
        if edf.reserved[3:5] == "+D" and not edf.is_continuous:
            raise InputError(
                f"{path}: the recording is interrupted (EDF+D). Save each part as its own file."
            )
        signal, found = _samples(edf, pulse, path), edf.annotations
    markers = pd.DataFrame(found, columns=["onset", "duration", "label"])
    markers = markers.astype({"onset": float, "duration": float})
    notes = tuple(f"{path}: {each.message}" for each in caught if each.category is UserWarning)
    return Recording(signal, rate, name, pulse.label, markers, (path,), notes)


def _samples(edf: Any, pulse: Any, path: Path) -> np.ndarray:
    total = edf.num_data_records * pulse.samples_per_data_record
    check_length(total, path)
    if total <= LONG_SIGNAL:
        return np.array(pulse.data)
    signal, rate = np.empty(total, dtype=np.float32), pulse.sampling_frequency
    for start in range(0, total, _SAMPLES_AT_ONCE):
        stop = min(total, start + _SAMPLES_AT_ONCE)
        signal[start:stop] = pulse.get_data_slice(start / rate, stop / rate)
    return signal
