import pandas as pd
import pytest

import wavesift as ws
from wavesift.io.events import subjects_of


@pytest.fixture
def read(tmp_path):
    def call(text):
        (tmp_path / "events.csv").write_text(text)
        return ws.read_events(tmp_path / "events.csv")

    return call


def test_a_messy_table_reads_as_a_clean_one(read):
    events = read(
        "Pilot study\n\nRecording;Participant;Onset (ms);Rating\n"
        "007;P1;1500,5;2\n\n008;p1;12000;0\n008;p1;12000;0\n"
    )
    assert events.to_dict("list") == {
        "recording": ["007", "008"],
        "subject": ["P1", "P1"],
        "onset": [pytest.approx(1.5005), 12],
        "Rating": [2, 0],
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("recording,start\na,1\na,2\n", "no column 'onset'"),
        ("recording,onset,x\na,1,1\na,,1\na,3,1\n", "line 3: the onset is missing"),
        ("recording,onset,x\na,1,1\na,1:30,1\na,3,1\n", "line 3: the onset '1:30'"),
        ("recording,onset,duration\na,1,-5\na,2,5\n", "line 2: the duration is negative"),
    ],
)
def test_faults_name_their_line(read, text, message):
    with pytest.raises(ws.InputError, match=message):
        read(text)


def test_people_come_from_the_table_or_from_bids_names():
    def people(**columns):
        return subjects_of(ws.read_events(pd.DataFrame({"onset": [1, 2]} | columns)))

    assert list(people(recording=["sub-01_run-1", "sub-01_run-2"])) == ["sub-01", "sub-01"]
    assert list(people(recording=["a", "a"], subject=[None, "Ann"])) == ["Ann", "Ann"]
    assert people(recording=["a", "b"]) is None
    with pytest.raises(ws.InputError, match="has 2 subjects"):
        people(recording=["a", "a"], subject=["Ann", "Bo"])
