"""`wavesift design`."""

from dataclasses import asdict
from pathlib import Path

from wavesift.cli.options import Files, Run, SamplingOptions
from wavesift.cli.reading import Reading
from wavesift.studies.setup import Sampling


def design(
    data: Files,
    /,
    *,
    target: str,
    bands: int,
    width: float | None = None,
    shape: str = "gaussian",
    forbid: tuple[str, ...] = (),
    catalogue: Path | None = None,
    sampling: SamplingOptions = Sampling(),
    reading: Reading = Reading(),
    run: Run = Run(),
) -> None:
    """Place the filters or LEDs of a sensor, estimate its error and save a model.

    Parameters
    ----------
    data
        Tables of spectra, instrument files or folders.
    target
        Column to predict.
    bands
        Number of bands, up to 32. Every smaller number is tried too.
    width
        Full width at half maximum, in the unit of the axis. A catalogue may give it instead.
    shape
        gaussian or box. Default: gaussian.
    forbid
        A range that no band may reach into, as LO:HI. May be repeated.
    catalogue
        Table of the parts to choose from: a column centre, and optionally width and part.
    """
    from wavesift.cli.study import run_study
    from wavesift.studies import design as study

    def work(resume: Path) -> study.DesignResult:
        return study.design(
            reading.read(data),
            target,
            bands,
            width,
            shape=shape,
            forbid=forbid,
            catalogue=catalogue,
            decimal=reading.decimal,
            seed=run.seed,
            n_jobs=run.jobs,
            resume=resume,
            **asdict(sampling),
        )

    run_study("design", run, work, data)
