"""What every reader of pulse recordings needs: the channel, the rate and the limits."""

import re
from collections.abc import Sequence
from pathlib import Path

from wavesift.columns import match_column
from wavesift.errors import InputError, listing, suggest

#: Four days at 1000 Hz.
MAX_SAMPLES = 350_000_000
#: A longer signal is held in single precision, which keeps any sensor's 24 bits.
LONG_SIGNAL = 20_000_000

_PULSE_WORDS = (r"ppg|bvp|pleth\w*|photopleth\w*", r"puls|pulse|cardiac")  # the surer first
_DERIVED = {"rate", "hr", "bpm", "quality", "peaks", "time", "timestamp"}
_OTHER_SENSORS = {"ecg", "ekg", "eda", "gsr", "eeg", "emg", "resp", "rsp", "temp", "ibi", "onset"}


def words(name: str) -> list[str]:
    """The runs of letters in a name, in lower case."""
    return re.findall(r"[^\W\d_]+", name.casefold())


def pick_channel(
    names: Sequence[str], wanted: str | None, path: Path, *, fallback: int | None = None
) -> int:
    """The position of the pulse channel. `fallback` serves if no name tells, nor speaks against."""
    if wanted is not None:
        if (found := match_column(names, wanted, path)) is not None:
            return names.index(found)
        if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
            return int(wanted) - 1
        part = re.compile(rf"(?<![^\W_]){re.escape(wanted)}(?![^\W_])", re.IGNORECASE)
        if len(holders := [i for i, name in enumerate(names) if part.search(name)]) == 1:
            return holders[0]
        raise InputError(f"{path}: there is no channel '{wanted}'. {suggest(wanted, names)}")
    for pattern in _PULSE_WORDS:
        fits = [
            position
            for position, parts in enumerate(map(words, names))
            if any(re.fullmatch(pattern, part) for part in parts) and _DERIVED.isdisjoint(parts)
        ]
        if len(fits) > 1:
            raise InputError(
                f"{path}: several channels could be the pulse: "
                f"{listing(repr(names[i]) for i in fits)}. Name one with --channel."
            )
        if fits:
            return fits[0]
    if fallback is not None and (_OTHER_SENSORS | _DERIVED).isdisjoint(words(names[fallback])):
        return fallback
    raise InputError(
        f"{path}: found no pulse channel (such as PPG, Pleth, BVP or Pulse) among "
        f"{listing(map(repr, names), 20)}. Give its name or number with --channel."
    )


def settle_rate(stated: float | None, given: float | None, path: Path) -> float:
    """The rate that the file states, or else the one that the user gave. They must agree."""
    if stated is None:
        if given is None:
            raise InputError(
                f"{path}: the file does not state its sampling rate. Give it in Hz with --rate."
            )
        return float(given)
    if not 0 < stated < 1e7:
        raise InputError(f"{path}: the header is damaged: it gives a rate of {stated:g} Hz.")
    if given is not None and abs(given - stated) > 0.02 * stated:
        raise InputError(
            f"{path}: the file's sampling rate is {stated:g} Hz, but --rate says {given:g}. "
            "Leave out --rate, or correct the file."
        )
    return float(stated)


def check_length(n_samples: float, path: Path) -> None:
    """Refuse a recording that is empty or too long."""
    if n_samples < 2:
        raise InputError(f"{path}: the recording holds no signal. Export it again.")
    if n_samples > MAX_SAMPLES:
        raise InputError(
            f"{path}: the recording spans more than the limit of {MAX_SAMPLES:,} samples. Split it."
        )
