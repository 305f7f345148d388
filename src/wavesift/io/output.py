"""Writing files so that a failure or an interruption leaves earlier ones whole."""

import json
import os
import secrets
import threading
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from wavesift.errors import InputError

#: Held while files are being written. Whoever ends the process early takes it first.
WRITING = threading.Lock()


def write_files(files: Mapping[Path, str | bytes]) -> None:
    """Write every file beside its place, and only then move them all in."""
    staged: dict[Path, Path] = {}
    with WRITING:
        try:
            for path, content in files.items():
                if path.is_dir():
                    raise IsADirectoryError(0, "it is a folder")
                path.parent.mkdir(parents=True, exist_ok=True)
                staged[path] = path.with_name(f".{path.name}.{secrets.token_hex(4)}.tmp")
                with staged[path].open("xb") as file:
                    file.write(content.encode() if isinstance(content, str) else content)
                    file.flush()
                    os.fsync(file.fileno())
            for path, temporary in staged.items():
                temporary.replace(path)
        except OSError as error:
            raise InputError(
                f"Cannot write {path}: {error.strerror}. Choose another place with --out."
            ) from error
        finally:
            for temporary in staged.values():
                if temporary.exists():
                    temporary.unlink()


def write_table(table: Any, path: Path, inputs: Iterable[Path]) -> None:
    """Write a DataFrame as CSV, under a name that neither misleads nor belongs to an input."""
    if path.suffix.casefold() in (".xlsx", ".xls", ".ods", ".json", ".tsv"):
        raise InputError(f"--out: the table is written as CSV. Name it {path.with_suffix('.csv')}.")
    if path.exists() and any(path.samefile(source) for source in inputs):
        raise InputError(f"--out: {path} is one of the inputs. Name another file.")
    write_files({path: csv_text(table)})


def plain(value: Any) -> Any:
    """Turn arrays, paths and NumPy scalars into JSON's types, and NaN into null."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, float) and value - value != 0:
        return None
    return str(value) if isinstance(value, Path) else value


def json_text(value: Any) -> str:
    """Strict JSON."""
    return json.dumps(plain(value), indent=1, allow_nan=False) + "\n"


def csv_text(table: Any) -> str:
    """A DataFrame as CSV, with an apostrophe before text that a spreadsheet would run."""
    safe = table.rename(columns=_as_text)
    for position, dtype in enumerate(safe.dtypes):
        if dtype.kind not in "biuf":
            safe.isetitem(position, safe.iloc[:, position].map(_as_text))
    return str(safe.to_csv(index=False, lineterminator="\n"))


def _as_text(cell: Any) -> Any:
    if isinstance(cell, str) and (cell.lstrip()[:1] in tuple("=+-@") or cell[:1] in tuple("\t\r")):
        return "'" + cell
    return cell
