"""A result as a folder of files."""

import contextlib
import hashlib
import json
from pathlib import Path

from wavesift.io.output import csv_text, json_text, write_files
from wavesift.studies.result import Result

#: The checksum of each figure file that the last run wrote.
_LEDGER = ".wavesift-figures.json"


def save_result(result: Result, folder: str | Path) -> None:
    """Write the report, its figures, the JSON, the tables and the model. All arrive, or none.

    Figures that an earlier run left in the folder are removed, unless they were edited since.
    """
    from wavesift.report.page import FIGURES, report_files  # matplotlib is slow to import

    files: dict[str, str | bytes] = {"result.json": json_text(result.to_dict())}
    files |= {f"{stem}.csv": csv_text(table) for stem, table in result.tables().items()}
    files |= result.files() | report_files(result)
    paths = {Path(folder) / name: content for name, content in files.items()}
    figures = Path(folder) / FIGURES
    ours = {path.name: _checksum(text) for path, text in paths.items() if path.parent == figures}
    stale = [path for path in _earlier_figures(figures) if path.name not in ours]
    write_files(paths | {figures / _LEDGER: json_text(ours)})
    for path in stale:
        with contextlib.suppress(OSError):
            path.unlink()


def _checksum(content: str | bytes) -> str:
    return hashlib.sha256(content.encode() if isinstance(content, str) else content).hexdigest()


def _earlier_figures(folder: Path) -> list[Path]:
    """The files that are still just as an earlier run wrote them."""
    try:
        ledger = dict(json.loads((folder / _LEDGER).read_bytes()))
        listed = [path for path in folder.iterdir() if path.name in ledger and path.is_file()]
        return [path for path in listed if _checksum(path.read_bytes()) == ledger[path.name]]
    except (OSError, ValueError, TypeError):
        return []
