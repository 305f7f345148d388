"""Progress bars on standard error; results on standard output."""

import sys
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager

import pandas as pd
from rich import box
from rich.console import Console
from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    TaskID,
    TextColumn,
    TimeRemainingColumn,
)
from rich.table import Table

from wavesift import progress
from wavesift.cli.options import Output
from wavesift.io.output import json_text
from wavesift.studies.result import Result, cell_text


def console(stderr: bool = False) -> Console:
    """A console that prints users' text as it stands."""
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


class _Bars:
    def __init__(self, bars: Progress) -> None:
        self.bars = bars

    def start(self, label: str, total: int) -> int:
        if self.bars.disable:
            self.announce(f"{label} ...")
        return self.bars.add_task(label, total=total)

    def advance(self, task: int, steps: int) -> None:
        self.bars.advance(TaskID(task), steps)

    def finish(self, task: int) -> None:
        self.bars.remove_task(TaskID(task))

    def announce(self, message: str) -> None:
        self.bars.console.print(message, style="dim", soft_wrap=True)


@contextmanager
def showing_progress(output: Output) -> Iterator[None]:
    """Show the library's progress, unless asked to be quiet."""
    if output.quiet:
        yield
        return
    errors = console(stderr=True)
    label = TextColumn("{task.description}", markup=False)
    columns = (label, BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    bars = Progress(
        *columns,
        console=errors,
        transient=True,
        redirect_stdout=False,
        disable=not errors.is_terminal,
    )
    with bars, progress.listening(_Bars(bars)):
        yield


def say(text: str, style: str = "", indent: int = 0) -> None:
    """Print a paragraph, wrapped on a terminal and on one line in a pipe."""
    out = console()
    width = out.width if out.is_terminal else 10**6
    margin = " " * indent
    lines = (
        textwrap.fill(
            line,
            width,
            initial_indent=margin,
            subsequent_indent=margin,
            break_on_hyphens=False,
            break_long_words=False,
        )
        for line in text.split("\n")
    )
    out.print("\n".join(lines), style=style, soft_wrap=True)


def show_table(frame: pd.DataFrame) -> None:
    """Print a table, with the first column to the left and the rest to the right."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for position, name in enumerate(frame.columns):
        table.add_column(str(name), justify="right" if position else "left", overflow="fold")
    for row in frame.itertuples(index=False):
        table.add_row(*map(cell_text, row))
    out = console()
    if not out.is_terminal:
        out.width = 200
    out.print(table)


def show_result(result: Result, output: Output) -> None:
    """Print a study's result in the form that was asked for."""
    if output.json:
        sys.stdout.write(json_text(result.to_dict()))
    elif not output.quiet:
        say(result.title + "\n", "bold")
        for line in result.summary:
            say(line)
        show_table(result.headline())
        for line in result.warnings:
            say(f"Caution: {line}", "yellow")
        for line in result.notes:
            say(line, "dim")
