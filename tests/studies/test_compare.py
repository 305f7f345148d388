import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import wilcoxon
from synthetic import planted, table

import wavesift as ws
from wavesift.spectra.examples import LACTATE_BANDS

METHODS = "full,isrf,ipls:n_intervals=5,ipls:n_intervals=10"


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    X, y = planted(50)
    path = tmp_path_factory.mktemp("compare") / "data.csv"
    table(X, fat=y, set=["cal"] * 40 + ["test"] * 10).to_csv(path, index=False)
    return ws.read_spectra(path)


def test_on_a_test_set(data):
    result = ws.compare(data, "fat", METHODS, {"n_iterations": 200}, repeats=7, split_column="set")
    figures, isrf, errors = result.to_dict(), result.entries["isrf"], []
    assert list(figures["methods"]) == METHODS.split(",")
    assert [figures["methods"][key]["n_selected"] for key in METHODS.split(",")[2:]] == [
        {"mean": 12, "sd": 0},
        {"mean": 6, "sd": 0},
    ]
    X, y = data.values, data.samples["fat"].to_numpy()
    for mask in isrf.masks:
        predicted = ws.PLS(10).fit(X[:40, mask], y[:40]).predict(X[40:, mask])
        errors.append(np.sqrt(np.mean((predicted - y[40:]) ** 2)))
    assert_allclose(
        list(figures["methods"]["isrf"]["rmsep"].values()),
        [np.mean(errors), np.std(errors, ddof=1)],
    )
    test = figures["wilcoxon"][0]
    assert test["p"] == pytest.approx(
        wilcoxon(figures["methods"]["full"]["rmsep"]["mean"] - np.array(errors)).pvalue
    )
    assert result.tests["p_holm"].min() == pytest.approx(3 * result.tests["p"].min())
    assert "seed noise only" in result.warnings[0]
    assert np.all(np.diff(isrf.runs["rmsecv"].to_numpy()[result.run_order("isrf")]) >= 0)


def test_without_a_test_set_the_first_repeat_is_selects_nested_error(data):
    result = ws.compare(data, "fat", "full,isrf:n_iterations=200", repeats=3)
    alone = ws.select(data, "fat", "isrf", {"n_iterations": 200}).nested
    ours, full = (result.entries[key].runs["rmsep"] for key in ("isrf:n_iterations=200", "full"))
    assert (ours[0], full[0]) == (alone.nested_rmse, alone.full_spectrum.nested_rmse)
    assert full.nunique() == 3


@pytest.mark.parametrize(
    ("methods", "settings", "message"),
    [
        ("full,ipl", {}, "Did you mean 'ipls'"),
        ("ipls,ipls", {}, "listed twice"),
        ("ipls:width=3", {}, "has no setting 'width'"),
        ("full,ipls", {"n_interval": 3}, "Did you mean 'n_intervals'"),
    ],
)
def test_bad_lists(data, methods, settings, message):
    with pytest.raises(ws.InputError, match=message):
        ws.compare(data, "fat", methods, settings)


def test_the_lactate_simulator_has_the_papers_design_and_its_bands():
    data = ws.simulate_lactate()
    y = data.samples["simulated lactate"].to_numpy()
    assert (data.values.shape, y.min(), y.max(), np.sum(y <= 5)) == ((47, 3551), 0, 18, 21)
    assert "simulated" in data.notes[0]
    chosen = data.axis[ws.IPLS(40, refine=True).fit(data.values, y).support_]
    assert (
        np.mean(
            [any(abs(v - centre) <= width for centre, width, _ in LACTATE_BANDS) for v in chosen]
        )
        > 0.5
    )
