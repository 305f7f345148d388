"""`wavesift demo`."""

from pathlib import Path
from typing import Literal

from wavesift.cli.options import Run


def demo(data: Literal["fermentation", "lactate"] = "fermentation", /, *, run: Run = Run()) -> None:
    """Run `select` on example spectra, and leave them in the output folder to try other commands.

    Parameters
    ----------
    data
        fermentation: real ATR-FTIR spectra, for glucose. lactate: simulated ones, in the design
        of the lactate paper.
    """
    from wavesift.cli.study import run_study
    from wavesift.studies.demo import demo as study
    from wavesift.studies.result import Result

    def work(resume: Path) -> Result:
        return study(data, seed=run.seed, n_jobs=run.jobs)

    run_study("demo", run, work)
