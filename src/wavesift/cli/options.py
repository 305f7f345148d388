"""Options that several commands share. Nothing heavy is imported here."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from cyclopts import Group, Parameter, validators

from wavesift.studies.setup import Sampling, Setup

_OUTPUT = Group("Output", sort_key=8)
_RUNNING = Group("Running", sort_key=9)
_STUDY = Parameter(name="*", group=Group("Samples and model", sort_key=6))

Files = Annotated[list[Path], Parameter(name="DATA")]
Settings = Annotated[tuple[str, ...], Parameter(name="--set")]
SetupOptions = Annotated[Setup, _STUDY]
SamplingOptions = Annotated[Sampling, _STUDY]


@Parameter(name="*", group=_OUTPUT)
@dataclass(frozen=True, kw_only=True)
class Output:
    json: bool = False
    """Print the result as JSON, and nothing else, on standard output."""
    quiet: bool = False
    """Show no progress and no summary."""


def _check_jobs(_: type, jobs: int) -> None:
    if jobs == 0:
        raise ValueError("It cannot be 0. Give a number of threads, or -1 for all cores.")


@Parameter(name="*", group=_RUNNING)
@dataclass(frozen=True, kw_only=True)
class Threaded(Output):
    jobs: Annotated[int, Parameter(validator=_check_jobs)] = -1
    """Number of threads. Default: all cores."""


@Parameter(name="*", group=_RUNNING)
@dataclass(frozen=True, kw_only=True)
class Run(Threaded):
    out: Path | None = None
    """Folder for the report, the tables and the model. Default: wavesift-COMMAND."""
    seed: Annotated[int, Parameter(validator=validators.Number(gte=0, lt=2**32))] = 0
    """Seed of every random choice. Default: 0."""
    scheduler: str | None = None
    """Address of a Dask scheduler that runs the tasks."""
