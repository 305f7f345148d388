"""Files in the formats of instruments."""

from pathlib import Path


def is_instrument_file(path: Path) -> bool:
    return False
