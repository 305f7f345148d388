import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import GroupKFold, cross_val_score

from wavesift import InputError
from wavesift.ppg import PLANTED, epoch_features, simulate_study


def test_the_default_is_the_papers_design():
    study = simulate_study()
    assert study.events.groupby("subject").size().tolist() == [240] * 46
    assert set(study.events.rating) == {0, 1, 2, 3}
    assert set(study.recordings) == set(study.events.recording)
    assert len(study.recordings) == 2 * 46


def test_a_recording_is_the_same_each_time_and_holds_its_trials():
    one, two = simulate_study(2, 5), simulate_study(2, 5)
    recording = one.recordings["P02_session1"]
    assert recording.rate == 1000
    assert recording.duration > one.events.onset.max() + 10
    assert_array_equal(recording.signal, two.recordings["P02_session1"].signal)
    assert_array_equal(recording.signal, one.recordings["P02_session1"].signal)


@pytest.mark.parametrize(("effect", "low", "high"), [(1, 0.65, 0.76), (0, 0.44, 0.55)])
def test_the_planted_effect_has_the_papers_strength(effect, low, high):
    study = simulate_study(30, 60, rate=50, effect=effect)
    tables = [
        epoch_features(study.recordings[name], trials.onset).set_index(trials.index)
        for name, trials in study.events.groupby("recording")
    ]
    table = pd.concat(tables).join(study.events[["subject", "rating"]])
    assert (table.quality == "ok").mean() > 0.99
    table = table[table.rating != 1]
    scores = cross_val_score(
        LinearDiscriminantAnalysis(priors=[0.5, 0.5]),
        table[list(PLANTED)],
        table.rating > 1,
        groups=table.subject,
        cv=GroupKFold(5),
        scoring="balanced_accuracy",
    )
    assert low < scores.mean() < high


@pytest.mark.parametrize("options", [{"n_people": 0}, {"rate": 1}, {"effect": -1}])
def test_impossible_settings_are_refused(options):
    with pytest.raises(InputError, match="Cannot simulate"):
        simulate_study(**options)
