"""A result as a folder of files."""

from pathlib import Path

from wavesift.io.output import csv_text, json_text, write_files
from wavesift.studies.result import Result


def save_result(result: Result, folder: str | Path) -> None:
    """Write the JSON, the tables and the model. All files arrive, or none."""
    files: dict[str, str | bytes] = {"result.json": json_text(result.to_dict())}
    files |= {f"{stem}.csv": csv_text(table) for stem, table in result.tables().items()}
    files |= result.files()
    write_files({Path(folder) / name: content for name, content in files.items()})
