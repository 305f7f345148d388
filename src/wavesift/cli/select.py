"""`wavesift select`."""

from dataclasses import asdict
from pathlib import Path

from wavesift.cli.options import Files, Run, Settings, SetupOptions
from wavesift.cli.reading import Reading
from wavesift.selectors.table import DEFAULT_METHOD
from wavesift.studies.setup import Setup


def select(
    data: Files,
    /,
    *,
    target: str,
    method: str = DEFAULT_METHOD,
    settings: Settings = (),
    setup: SetupOptions = Setup(),
    reading: Reading = Reading(),
    run: Run = Run(),
) -> None:
    """Select wavelengths, estimate the error on new samples and save a model.

    Parameters
    ----------
    data
        Tables of spectra, instrument files or folders.
    target
        Column to predict.
    method
        How to select; `wavesift methods` lists the choices. Default: consensus.
    settings
        A setting of the method, as KEY=VALUE. May be repeated.
    """
    from wavesift.cli.study import run_study
    from wavesift.studies import select as study
    from wavesift.studies.recipe import parse_settings

    def work(resume: Path) -> study.SelectionResult:
        shared = {"seed": run.seed, "n_jobs": run.jobs, "resume": resume, **asdict(setup)}
        return study.select(
            reading.read(data), target, method, parse_settings(list(settings)), **shared
        )

    run_study("select", run, work, data)
