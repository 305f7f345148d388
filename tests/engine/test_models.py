import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.utils.estimator_checks import check_estimator
from synthetic import smooth

import wavesift as ws


@pytest.mark.parametrize("model", [ws.PLS, ws.PCR, ws.PLSDA])
def test_estimator_checks(model):
    check_estimator(model(), on_skip=None)


def test_columns_are_matched_by_axis_value():
    X, y = smooth(30, 20)
    frame = pd.DataFrame(X, columns=1100.0 + 2 * np.arange(20))
    model = ws.PLS().fit(frame, y)
    assert_allclose(model.predict(frame.iloc[:, ::-1]), model.predict(frame))
    with pytest.raises(ws.InputError, match="no column at 1104"):
        model.predict(frame.drop(columns=1104.0))


def test_plsda_finds_a_small_class_that_lies_between_two_others():
    rng = np.random.default_rng(0)
    level = np.repeat([0, 1, 2], [60, 12, 60])
    X = level[:, None] * np.ones(8) + 0.2 * rng.normal(size=(132, 8))
    y = np.array(["low", "middle", "high"])[level]
    assert ws.nested_validate(ws.PLSDA(), X, y).nested_balanced_accuracy > 95
