"""Tables are written in random dialects and must read back unchanged."""

import csv
import io

import numpy as np
import openpyxl
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from wavesift import read_spectra
from wavesift.io.tables import read_cells

DIALECTS = st.fixed_dictionaries(
    {
        "separator": st.sampled_from([",", ";", "\t", "|", "xlsx"]),
        "decimal": st.sampled_from(".,"),
        "encoding": st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
        "newline": st.sampled_from(["\n", "\r\n", "\r"]),
        "quoting": st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        "title": st.sampled_from([[], [["Batch 7"], []], [["Operator:", "Kim"], ["Scans", 32]]]),
        "footer": st.sampled_from(
            [[], [[], ["End of export"]], [["Printed by the lab on Monday"]]]
        ),
        "empty_row": st.booleans(),
        "padding": st.integers(0, 2),
        "case": st.sampled_from([str.lower, str.upper, " {} ".format]),
    }
)
IDS = st.sampled_from(["s{}", "00{}", "{}", "Probe {}, grün", 'tube "{}"', "µ-{};b", "#{}"])
SEEDS = st.integers(0, 2**32 - 1)


def write(folder, rows, dialect):
    rows = [list(row) for row in rows]
    if dialect["empty_row"]:
        rows.insert(2, [])
    rows = [row + [""] * dialect["padding"] for row in dialect["title"] + rows + dialect["footer"]]
    if dialect["separator"] == "xlsx":
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(folder / "t.xlsx")
        return folder / "t.xlsx"
    text = io.StringIO()
    writer = csv.writer(
        text,
        delimiter=dialect["separator"],
        lineterminator=dialect["newline"],
        quoting=dialect["quoting"],
    )
    for row in rows:
        writer.writerow(
            repr(cell).replace(".", dialect["decimal"]) if isinstance(cell, float) else cell
            for cell in row
        )
    (folder / "t.csv").write_bytes(text.getvalue().encode(dialect["encoding"]))
    return folder / "t.csv"


@settings(max_examples=250)
@given(
    dialect=DIALECTS,
    ids=IDS,
    seed=SEEDS,
    shape=st.tuples(st.integers(2, 12), st.integers(6, 30)),
    step=st.sampled_from([2.0, -0.5, 3.8574]),
    scale=st.sampled_from([1.0, 1e-7, 60000.0]),
    turned=st.booleans(),
)
def test_spectra(tmp_path_factory, dialect, ids, seed, shape, step, scale, turned):
    rng = np.random.default_rng(seed)
    values, target = scale * rng.normal(0.5, 0.3, shape), rng.normal(10, 2, shape[0])
    axis = (1100 + step * np.arange(shape[1])).round(4)
    names = [ids.format(row + 1) for row in range(shape[0])]
    rows = [[*map(dialect["case"], ["sample", "fat"]), *axis.tolist()]]
    rows += [[n, y, *x] for n, y, x in zip(names, target.tolist(), values.tolist(), strict=True)]
    rows = zip(*rows, strict=True) if turned else rows
    spectra = read_spectra(write(tmp_path_factory.getbasetemp(), rows, dialect))
    assert_array_equal(spectra.axis, axis)
    assert_allclose(spectra.values, values, rtol=1e-12)
    assert_allclose(spectra.column("fat"), target, rtol=1e-14)
    assert spectra.names == names


@settings(max_examples=250)
@given(
    dialect=DIALECTS,
    ids=IDS,
    seed=SEEDS,
    n_rows=st.integers(2, 12),
    header=st.sampled_from([["sample", "fat"], ["recording", "onset", "duration", "label"]]),
    missing=st.sampled_from(["", "NA", "n/a", "-", "#N/A"]),
)
def test_references_and_events(tmp_path_factory, dialect, ids, seed, n_rows, header, missing):
    numbers = np.random.default_rng(seed).normal(100, 20, n_rows)
    names = [ids.format(row + 1) for row in range(n_rows)]
    rows = [
        [n, y, 10, "at rest"][: len(header)] for n, y in zip(names, numbers.tolist(), strict=True)
    ]
    rows[seed % n_rows][1], numbers[seed % n_rows] = missing, np.nan
    path = write(tmp_path_factory.getbasetemp(), [map(dialect["case"], header), *rows], dialect)
    table = read_cells(path).frame()
    assert [name.lower() for name in table] == header
    assert table.iloc[:, 0].map(str).tolist() == names
    assert_allclose(table.iloc[:, 1], numbers, rtol=1e-14)
