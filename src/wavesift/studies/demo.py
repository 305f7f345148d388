"""`select` on example data."""

from dataclasses import dataclass

from wavesift.io.output import csv_text
from wavesift.spectra.examples import load_fermentation, simulate_lactate
from wavesift.studies.select import select
from wavesift.studies.select_result import SelectionResult


@dataclass(kw_only=True, repr=False, eq=False)
class _DemoResult(SelectionResult):
    file_name: str

    def files(self) -> dict[str, str | bytes]:
        return super().files() | {self.file_name: csv_text(self.task.spectra.to_frame())}


def demo(name: str, *, seed: int, n_jobs: int) -> SelectionResult:
    """Select on the "fermentation" or the "lactate" spectra. The result's files include them."""
    if name == "lactate":
        result = select(simulate_lactate(seed), "simulated lactate", seed=seed, n_jobs=n_jobs)
        title, file_name = "Lactate from simulated spectra", "simulated-lactate.csv"
    else:
        result = select(load_fermentation(), "glucose", seed=seed, n_jobs=n_jobs)
        title, file_name = "Glucose from ATR-FTIR spectra of a fermentation", "fermentation.csv"
    result.title = title
    return _DemoResult(**vars(result), file_name=file_name)
