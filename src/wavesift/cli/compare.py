"""`wavesift compare`."""

from dataclasses import asdict
from pathlib import Path

from wavesift.cli.options import Files, Run, Settings, SetupOptions
from wavesift.cli.reading import Reading
from wavesift.studies.setup import Setup


def compare(
    data: Files,
    /,
    *,
    target: str,
    methods: str,
    repeats: int = 10,
    settings: Settings = (),
    sort_runs: str = "rmsecv",
    setup: SetupOptions = Setup(),
    reading: Reading = Reading(),
    run: Run = Run(),
) -> None:
    """Compare selection methods on identical splits, over many seeds.

    Parameters
    ----------
    data
        Tables of spectra, instrument files or folders.
    target
        Column to predict.
    methods
        Names separated by commas, each with any settings after colons.
    repeats
        Runs of each method. Default: 10.
    settings
        A setting, as KEY=VALUE, for each listed method that has it. May be repeated.
    sort_runs
        Order of the run maps: rmsecv, or rmsep, which lets test rows guide you. Default: rmsecv.
    """
    from wavesift.cli.study import run_study
    from wavesift.studies import compare as study
    from wavesift.studies.recipe import parse_settings

    def work(resume: Path) -> study.ComparisonResult:
        shared = {"seed": run.seed, "n_jobs": run.jobs, "resume": resume, **asdict(setup)}
        shared |= {"repeats": repeats, "sort_runs": sort_runs.casefold()}
        return study.compare(
            reading.read(data), target, methods, parse_settings(list(settings)), **shared
        )

    run_study("compare", run, work, data)
