"""PhysioNet's WFDB records, through wfdb."""

from pathlib import Path

from wavesift.errors import InputError
from wavesift.io.limits import parsing
from wavesift.io.recordings.common import check_length, pick_channel, settle_rate
from wavesift.lazy import require
from wavesift.ppg.recording import Recording


def read(path: Path, name: str, rate: float | None, channel: str | None) -> Recording:
    """Read the pulse channel of the record whose header is `path`."""
    wfdb = require("wfdb", "ppg", "Reading WFDB records")
    stem = str(path.absolute().with_suffix(""))
    with parsing(path, "WFDB"):
        try:
            header = wfdb.rdheader(stem, rd_segments=True)
            names = [str(each) for each in header.sig_name]
            position = pick_channel(names, channel, path)
            check_length(header.sig_len or 2, path)
            record = wfdb.read_record(stem, layout="expanded", channels=[position])
        except FileNotFoundError as error:
            raise InputError(
                f"{path}: a file of the record is missing ({error}). Put it beside the header."
            ) from error
    signals, stores = record.signals, [each.storage for each in record.metadata.channels]
    rate = settle_rate(record.metadata.fs * signals.samples_per_frame[0], rate, path)
    parts = [path.with_name(store.file_name) for store in stores if store and store.file_name]
    sources = (path, *filter(Path.is_file, parts))
    return Recording(signals.values[0], rate, name, names[position], sources=sources)
