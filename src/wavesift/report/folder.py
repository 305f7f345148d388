"""A result as a folder of files."""

import contextlib
import hashlib
import json
from pathlib import Path

from wavesift.errors import InputError
from wavesift.io.output import csv_text, json_text, write_files
from wavesift.studies.result import Result

#: The checksum of each table and figure that the last run wrote.
_LEDGER = ".wavesift-files.json"


def save_result(result: Result, folder: str | Path) -> None:
    """Write the report, its figures, the JSON, the tables and the model. All arrive, or none.

    Tables and figures that an earlier run left are removed, unless they were edited since.
    """
    from wavesift.report.page import FIGURES, report_files  # matplotlib is slow to import

    folder, inputs = Path(folder), {Path(name).resolve() for name in result.provenance.inputs}
    tables = {f"{stem}.csv": csv_text(table) for stem, table in result.tables().items()}
    passing: dict[str, str | bytes] = {**tables, **report_files(result)}
    ledger = {name: _checksum(content) for name, content in passing.items()}
    files = passing | result.files() | {"result.json": json_text(result.to_dict())}
    for name in files:
        if (folder / name).resolve() in inputs:
            raise InputError(
                f"{folder / name} is an input, and the results would overwrite it. Name another "
                "folder with --out."
            )
    earlier = _unedited(folder, [*folder.glob("*.csv"), *folder.glob(f"{FIGURES}/*")])
    files[_LEDGER] = json_text(ledger)
    write_files({folder / name: content for name, content in files.items()})
    for name in earlier - files.keys():
        if (folder / name).resolve() not in inputs:
            with contextlib.suppress(OSError):
                (folder / name).unlink()


def _checksum(content: str | bytes) -> str:
    return hashlib.sha256(content.encode() if isinstance(content, str) else content).hexdigest()


def _unedited(folder: Path, paths: list[Path]) -> set[str]:
    """The names of those files that are still just as the last run wrote them."""
    try:
        ledger = dict(json.loads((folder / _LEDGER).read_bytes()))
        names = {path.relative_to(folder).as_posix() for path in paths} & ledger.keys()
        return {name for name in names if _checksum((folder / name).read_bytes()) == ledger[name]}
    except (OSError, ValueError, TypeError):
        return set()
