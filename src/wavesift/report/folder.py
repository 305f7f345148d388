"""A result as a folder of files."""

import contextlib
import hashlib
import json
from pathlib import Path

from wavesift.errors import InputError, listing
from wavesift.io.output import csv_text, json_text, write_files
from wavesift.studies.result import Result

#: Every file that wavesift wrote in a folder. Tables and figures have their checksums.
_LEDGER = ".wavesift-files.json"


def save_result(result: Result, folder: str | Path) -> None:
    """Write the report, its figures, the JSON, the tables and the model. All arrive, or none.

    Only an earlier run's files are overwritten. Its other tables and figures are removed, unless
    they were edited since.
    """
    from wavesift.report.page import FIGURES, report_files  # matplotlib is slow to import

    folder, inputs = Path(folder), {Path(name).resolve() for name in result.provenance.inputs}
    tables = {f"{stem}.csv": csv_text(table) for stem, table in result.tables().items()}
    passing: dict[str, str | bytes] = {**tables, **report_files(result)}
    files = passing | result.files() | {"result.json": json_text(result.to_dict())}
    earlier = _read_ledger(folder)
    if not earlier and (folder / "result.json").exists():  # results, copied without hidden files
        earlier = dict.fromkeys(files, "")
    earlier = {k: v for k, v in earlier.items() if (folder / k).resolve() not in inputs}
    if foreign := [name for name in files if name not in earlier and (folder / name).is_file()]:
        raise InputError(
            f"The results would overwrite {listing(foreign)} in {folder}: an input, or a file that "
            "wavesift did not write. Move it and repeat the command, or choose another --out."
        )
    ledger = earlier | dict.fromkeys(files, "") | {k: _checksum(v) for k, v in passing.items()}
    write_files({folder / k: v for k, v in ({_LEDGER: json_text(ledger)} | files).items()})
    for path in [*folder.glob("*.csv"), *folder.glob(f"{FIGURES}/*")]:
        name = path.relative_to(folder).as_posix()
        with contextlib.suppress(OSError):
            if name in earlier.keys() - files and earlier[name] == _checksum(path.read_bytes()):
                path.unlink()


def _checksum(content: str | bytes) -> str:
    return hashlib.sha256(content.encode() if isinstance(content, str) else content).hexdigest()


def _read_ledger(folder: Path) -> dict[str, str]:
    """The entries whose files still exist. A damaged ledger has none."""
    try:
        ledger = dict(json.loads((folder / _LEDGER).read_bytes()))
        return {name: ledger[name] for name in ledger if (folder / name).is_file()}
    except (OSError, ValueError, TypeError):
        return {}
