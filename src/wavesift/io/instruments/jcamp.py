"""JCAMP-DX, through the jcamp library.

That library misreads repeat counts of two digits and repeats of plain values, and only prints
when a check fails. So compressed data is expanded and checked here, and handed on as plain numbers.
"""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from wavesift.errors import InputError
from wavesift.io import limits
from wavesift.io.assemble import Options
from wavesift.io.instruments.block import ADVICE, Block, if_distinct, library
from wavesift.spectra.units import quantity_in

_LABELS = "XUNITS YUNITS XFACTOR YFACTOR FIRSTX LASTX NPOINTS".split()  # noqa: SIM905
_PLAIN = re.compile(r"([+-]?)((?:\d+\.?\d*|\.\d+)(?:[Ee][+-]?\d+)?|\?)")
_COMPRESSED = re.compile(r"([@%A-Za-s+-]|(?=[\d.?]))([\d.]*\??)")
#: Each letter stands for a sign and a first digit: of a value, a difference or a repeat count.
_VALUE, _DIFFERENCE, _REPEAT = (
    {letter: sign + str(digit) for sign, letters in signs for digit, letter in enumerate(letters)}
    for signs in (
        [("-", "@abcdefghi"), ("", "@ABCDEFGHI")],
        [("-", "%jklmnopqr"), ("", "%JKLMNOPQR")],
        [("", "_STUVWXYZs")],
    )
)


def read(path: Path, options: Options) -> list[Block]:
    """Every spectrum in the file, or those in absorbance if it holds several quantities."""
    text = re.sub(r"\$\$.*", "", path.read_text(encoding="utf-8", errors="replace"))
    records = [_records(part) for part in re.split(r"(?im)^\W*(?=##TITLE)", text)]
    records = [found for found in records if {"XYDATA", "XYPOINTS"} & set(found)]
    blocks = [_block(path, found) for found in records]
    titles = if_distinct([" ".join(found.get("TITLE", "").split()) for found in records])
    blocks = [replace(block, names=[title]) for block, title in zip(blocks, titles, strict=True)]
    chosen = [block for block in blocks if quantity_in(block.y_label) == "absorbance"]
    if 0 < len(chosen) < len(blocks):
        note = f"took the {len(chosen)} of its {len(blocks)} blocks that are in absorbance."
        return [
            replace(block, notes=[note], names=block.names[: len(chosen) - 1]) for block in chosen
        ]
    return blocks


def _records(block: str) -> dict[str, str]:
    pairs = (record.partition("=") for record in re.split(r"(?m)^\s*##", block))
    return {re.sub(r"[\s/_-]", "", label).upper(): value.strip() for label, _, value in pairs}


def _block(path: Path, records: dict[str, str]) -> Block:
    form, _, data = (records.get("XYDATA") or records["XYPOINTS"]).partition("\n")
    form = form.replace(" ", "")
    count = int(float(records.get("NPOINTS", 0)))
    limits.check_shape(path, 1, count)
    lines = [f"##{label}={records[label]}" for label in _LABELS if label in records]
    if form == "(X++(Y..Y))":
        values = _expand(data, count)
        if len(values) != count:
            raise ValueError(f"it holds {len(values)} values, but NPOINTS is {count}")
        lines += ["##XYDATA=" + form, " ".join(map(np.format_float_positional, [0.0, *values]))]
    elif form in ("(XY..XY)", "(XY)"):
        lines += ["##XYPOINTS=(XY..XY)", *data.splitlines()]
        if len(_PLAIN.findall(data)) % 2:
            raise ValueError("a position has no value")
    else:
        raise InputError(f"{path}: wavesift does not read data of the form {form}. {ADVICE}")
    found = library("jcamp", path).read(lines)
    if count and len(found["y"]) != count:
        raise ValueError(f"it holds {len(found['y'])} values, but NPOINTS is {count}")
    return Block(found["x"], found["y"], records.get("XUNITS", ""), records.get("YUNITS", ""))


def _expand(data: str, count: int) -> list[float]:
    """The values of an (X++(Y..Y)) table, in any of the standard's four notations."""
    compressed = re.search(r"[@%A-DF-Za-df-s]|[Ee]\d+[Ee]", data)
    values: list[float] = []
    repeats_last = False
    for line in data.splitlines():
        tokens = (_COMPRESSED if compressed else _PLAIN).findall(line)[1:]
        if not tokens:
            continue
        row, ends_in_difference = _expand_line(tokens, count)
        if repeats_last:
            # After a difference, the next line begins with the same value, as a check.
            check = row.pop(0)
            closing = not row and len(values) == count  # some programs end with a 0 instead
            if not closing and not np.isclose(check, values[-1], rtol=1e-9):
                raise ValueError(f"the check value fails on the line '{line.strip()[:20]}'")
        values += row
        repeats_last = ends_in_difference
        if len(values) > count:
            break
    return values


def _expand_line(tokens: list[tuple[str, str]], count: int) -> tuple[list[float], bool]:
    row: list[float] = []
    step = None
    for lead, digits in tokens:
        if "?" in digits:
            raise ValueError("a value is marked as invalid")
        if lead in _REPEAT:
            for _ in range(min(int(_REPEAT[lead] + digits) - 1, count + 2 - len(row))):
                row.append(row[-1] + (step or 0))
        elif lead in _DIFFERENCE:
            step = float(_DIFFERENCE[lead] + digits)
            row.append(row[-1] + step)
        else:
            step = None
            row.append(float(_VALUE.get(lead, lead) + digits))
    return row, step is not None
