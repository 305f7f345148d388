import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def table(tmp_path):
    rng = np.random.default_rng(0)
    axis = np.r_[1000:1100:2, 1300:1400:2]
    values = np.sin(axis / 30) * rng.normal(1, 0.02, (30, 1)) + rng.normal(0, 0.002, (30, 100))
    values[4] = 0.3
    values[9, 20] += 0.2
    frame = pd.DataFrame(values, columns=[f"{x} nm" for x in axis])
    frame.insert(0, "sample", [f"s{row // 2}" for row in range(30)])
    frame.insert(1, "fat", [np.nan, *rng.random(29)])
    frame.insert(2, "urea", ["<LOD", *range(29)])
    frame.insert(3, "set", ["Test"] + ["test"] * 29)
    frame.to_csv(tmp_path / "t.csv", index=False)
    return "t.csv"


def test_inspect_finds_what_was_planted(cli, table):
    result = cli("inspect", table, "--json").json
    assert (result["n_samples"], result["n_groups"], result["unit"]) == (30, 15, "nm")
    assert result["axis"]["gaps"] == [[1098, 1300]]
    assert result["targets"] == ["fat"]
    assert result["columns"][1]["n_missing"] == 1
    assert [suspect["place"] for suspect in result["suspects"]] == [
        "t.csv, line 6",
        "t.csv, line 11",
    ]
    assert "'<LOD' (t.csv, line 2)" in result["warnings"][0]
    assert "'Test' and 'test'" in result["warnings"][1]


def test_the_terminal_forms(cli, table):
    assert "30 spectra of 100 points, from 1000 to 1398 nm" in cli("inspect", table).out
    assert cli("inspect", table, "--quiet").out == ""
    outcome = cli("inspect", "absent.csv")
    assert outcome.status == 2
    assert "absent.csv: there is no such file" in outcome.err


def test_one_value_is_enough(cli, tmp_path):
    (tmp_path / "one.csv").write_text("1100\n0.5\n")
    assert "1 spectrum of 1 point" in cli("inspect", "one.csv").out
