"""The files of a report."""

from dataclasses import replace

import matplotlib
import numpy as np
import pandas as pd
import pytest

import wavesift as ws


def figures(folder):
    return {path.name for path in (folder / "figures").glob("[!.]*")}


def test_a_rerun_removes_only_its_own_stale_figures(tmp_path, selection, classes):
    ws.save_result(classes, tmp_path / "fresh")
    ws.save_result(selection, tmp_path)
    (tmp_path / "figures/mine.svg").write_text("mine")
    (tmp_path / "figures/predictions.svg").write_text("edited for a paper")
    ws.save_result(classes, tmp_path)
    assert figures(tmp_path) == figures(tmp_path / "fresh") | {"mine.svg", "predictions.svg"}
    assert (tmp_path / "figures/predictions.svg").read_text() == "edited for a paper"
    ws.save_result(selection, tmp_path)
    assert not (tmp_path / "confusion.csv").exists()


def test_results_never_overwrite_their_input(tmp_path, selection):
    source = tmp_path / "summary.csv"
    source.write_text("the user's spectra")
    provenance = replace(selection.provenance, inputs={str(source): ""})
    with pytest.raises(ws.InputError, match="would overwrite summary"):
        ws.save_result(replace(selection, provenance=provenance), tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["summary.csv"]


@pytest.mark.parametrize("ledger", ["", "[1]", "null"])
def test_a_damaged_ledger_costs_no_file(tmp_path, classes, ledger):
    (tmp_path / "figures").mkdir()
    (tmp_path / ".wavesift-files.json").write_text(ledger)
    (tmp_path / "figures/mine.svg").write_text("mine")
    ws.save_result(classes, tmp_path)
    assert {"mine.svg", "confusion.svg"} <= figures(tmp_path)


def test_the_users_matplotlib_settings_change_nothing_and_are_kept(tmp_path, selection):
    ws.save_result(selection, tmp_path / "plain")
    with matplotlib.rc_context({"text.usetex": True, "axes.facecolor": "black"}):
        ws.save_result(selection, tmp_path / "dark")
        assert matplotlib.rcParams["axes.facecolor"] == "black"
    first, second = ((tmp_path / name / "report.html").read_bytes() for name in ("plain", "dark"))
    assert first == second


def test_a_figures_data_is_what_it_draws_and_names_stay_text(tmp_path, selection, data):
    ws.save_result(selection, tmp_path)
    table = pd.read_csv(tmp_path / "figures/selection.csv")
    assert list(table["axis"][table["selected"] == 1]) == list(selection.selected)
    for name in table.columns[3:]:
        np.testing.assert_allclose(table[name], data.values[data.names.index(name[1:])])
        assert name.startswith("'=")


@pytest.mark.parametrize(("n", "p"), [(10_000, 12), (24, 20_000)])
def test_the_page_stays_small(tmp_path, n, p):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, p))
    samples = {"id": [f"batch 2024-03, sample {row}" for row in range(n)], "y": X[:, 5] + X[:, 9]}
    data = ws.Spectra(X, 400 + 0.137 * np.arange(p), "nm", pd.DataFrame(samples), "id")
    result = ws.select(data, "y", "full", max_components=3, n_jobs=1)
    scattered = replace(result.fit, mask=np.arange(p) % 4 == 0)
    ws.save_result(replace(result, fit=scattered), tmp_path)
    assert (tmp_path / "report.html").stat().st_size < 5e6
