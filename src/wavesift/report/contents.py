"""What the report of each kind of study holds, beyond the words of its result."""

from dataclasses import dataclass, field
from functools import singledispatch

import pandas as pd

from wavesift.report.chart import Chart
from wavesift.report.figures import errors, spectra
from wavesift.report.style import unit_name
from wavesift.studies.result import Result
from wavesift.studies.select_result import SelectionResult
from wavesift.studies.wording import plural
from wavesift.validation.nested import NestedResult


@dataclass(frozen=True)
class KeyFigure:
    """A number at the top of the page."""

    label: str
    value: str
    remark: str


@dataclass(frozen=True, eq=False)
class Table:
    """A table among the details. `file` holds all of it, should it be too long to show."""

    title: str
    frame: pd.DataFrame
    remark: str = ""
    file: str = ""


@dataclass(frozen=True)
class Contents:
    """`charts` are grouped under headings, of which the first is not shown."""

    study: str
    key_figures: list[KeyFigure] = field(default_factory=list)
    charts: dict[str, list[Chart]] = field(default_factory=dict)
    tables: list[Table] = field(default_factory=list)
    settings: dict[str, object] = field(default_factory=dict)


@singledispatch
def contents_of(result: Result) -> Contents:
    """The key figures, charts and tables of a result."""
    return Contents(result.kind)


def _nested_figure(label: str, nested: NestedResult) -> KeyFigure:
    low, high = nested.interval()
    if nested.classes:
        value = f"{nested.nested_balanced_accuracy:.1f}%"
        return KeyFigure(label, value, f"95% interval {low:.1f} to {high:.1f}")
    return KeyFigure(label, f"{nested.nested_rmse:.3g}", f"95% interval {low:.3g} to {high:.3g}")


def _in_unit(label: str, unit: str) -> str:
    return f"{label} ({unit_name(unit)})" if unit else label


@contents_of.register
def _selection(result: SelectionResult) -> Contents:
    task, mask, full = result.task, result.fit.mask, result.nested.full_spectrum
    measure = "Nested balanced accuracy" if task.classes else "Nested RMSE"
    keys = [_nested_figure(f"{measure}, to quote", result.nested)]
    if full is not None and "Selected" in result.headline():
        keys.append(_nested_figure("With the full spectrum", full))
    where = f"of {mask.size:,}, in {plural(len(result.intervals), 'interval')}"
    keys.append(KeyFigure("Variables", f"{mask.sum():,}", where))
    judged = errors.confusion_chart if task.classes else errors.predictions_chart
    charts = [spectra.selection_chart(result), judged(result)]
    if len(result.front) > 1:
        charts.append(errors.front_chart(result))
    found, unit = result.tables()["intervals"], task.spectra.unit
    intervals = {
        _in_unit("From", unit): found["low"].map("{:g}".format),
        _in_unit("To", unit): found["high"].map("{:g}".format),
        "Variables": found["n_variables"],
        "Stability": found["stability"].map("{:.0%}".format),
    }
    remark = "Stability is how often the interval came back when the samples were changed."
    tables = [Table("Selected intervals", pd.DataFrame(intervals), remark, "intervals.csv")]
    return Contents(
        "Variable selection",
        keys,
        {"": charts},
        tables,
        {"method": result.method} | result.settings,
    )
