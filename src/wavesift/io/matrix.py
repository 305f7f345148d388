"""Gathering the numbers of many rows into an array, quickly and in little memory."""

import csv
import io
import re
from collections.abc import Callable
from itertools import islice

import numpy as np
import pandas as pd

from wavesift.errors import InputError
from wavesift.io.grid import Grid, Row

_BATCH_CHARACTERS = 1 << 21


class _Stream(io.TextIOBase):
    """Hands pandas a few rows at a time, which spares copying the whole batch three times."""

    def __init__(self, texts: list[str], separator: str) -> None:
        self._pieces = (text + separator for text in texts)

    def read(self, size: int | None = -1) -> str:
        return "".join(islice(self._pieces, 4))


class Matrix:
    """The numbers in some columns of the rows that are added.

    `describe` gives the name of a column for messages, or its position if it has none.
    """

    def __init__(
        self, grid: Grid, columns: list[int], width: int, describe: Callable[[int], str | int]
    ) -> None:
        self.grid, self.columns, self.width, self.describe = grid, columns, width, describe
        self.start, self.stop = columns[0], columns[-1] + 1
        self.others = sorted(set(range(width)) - set(columns))
        self._check_commas()
        self._values = bytearray()
        self._rows: list[Row] = []
        self._texts: list[str] = []
        self._size = 0

    def _check_commas(self) -> None:
        """A cell such as 0417 is the tail of a number whose decimal comma was taken to end it."""
        if self.grid.numbers.separator == "," and not self.grid.numbers.decimals:
            for row in self.grid.head[-100:]:
                if any(re.fullmatch(r"0\d+", row.cell(j)) for j in self.columns[:20]):
                    raise InputError(
                        f"{self.grid.place(row.line)}: commas seem to be both the separator and "
                        "the decimal mark. Export the file with semicolons or decimal points."
                    )

    def cut(self, row: Row) -> tuple[list[str], str] | None:
        """A row's other cells and the text of its numbers, if it can be cut without splitting."""
        if self.stop - self.start != len(self.columns):
            return None
        return row.cut(self.start, self.stop, self.width)

    def add(self, row: Row, text: str | None = None) -> None:
        """Add a row, with the text of its numbers if `cut` gave it."""
        if text is None:
            cells = (row.cell(j).replace(row.separator, "?") for j in self.columns)
            text = row.separator.join(cells)
        self._rows.append(row)
        self._texts.append(text)
        self._size += len(text) + 100
        if self._size > _BATCH_CHARACTERS:
            self._flush()

    def finish(self) -> np.ndarray:
        """The numbers of every row that was added."""
        self._flush()
        return np.frombuffer(self._values).reshape(-1, len(self.columns))

    def _flush(self) -> None:
        if self._rows:
            values = self._parse_quickly()
            if values is None:
                values = np.array([self._parse_carefully(row) for row in self._rows])
            self._values += values.data.cast("B")
        self._rows, self._texts, self._size = [], [], 0

    def _parse_quickly(self) -> np.ndarray | None:
        """Parse plain numbers as one long column, which pandas does faster than many short ones."""
        separator = self._rows[0].separator
        comma = separator != "," and any("," in text for text in self._texts)
        mark = "," if comma else "."
        if (comma and any("." in text for text in self._texts)) or self.grid.numbers.decimal_in(
            mark
        ) != mark:
            return None
        try:
            column = pd.read_csv(
                _Stream(self._texts, separator),
                header=None,
                sep="\x01",
                lineterminator=separator,
                decimal=mark,
                dtype=float,
                quoting=csv.QUOTE_NONE,
                na_filter=False,
                low_memory=False,
            )
        except ValueError:
            return None
        values = np.ascontiguousarray(column.to_numpy())
        whole = values.shape == (len(self._rows) * len(self.columns), 1)
        # pandas takes a column of True and False for numbers.
        return (
            values
            if whole and np.isfinite(values).all() and self._texts[0].strip()[:1] not in "TtFf"
            else None
        )

    def _parse_carefully(self, row: Row) -> np.ndarray:
        def place(position: int) -> str:
            return self.grid.place(row.line, self.describe(self.columns[position]))

        return self.grid.numbers.parse_finite([row.cell(j) for j in self.columns], place)
