import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import median_abs_deviation

import wavesift as ws


def test_labels_follow_the_paper_by_default():
    assert_array_equal(ws.ppg.assign_labels([0, 1, 2, 3, np.nan, "x"]), [0, -1, 1, 1, -1, -1])


def test_listed_labels_ignore_case_and_number_form():
    labels = ws.ppg.assign_labels([3.0, "Rest ", "1", None], positive="3", negative=["rest"])
    assert_array_equal(labels, [1, 0, -1, -1])


@pytest.mark.parametrize("sides", [{"positive": 1}, {"positive": [1, 2], "negative": "2.0"}])
def test_classes_must_be_both_given_and_apart(sides):
    with pytest.raises(ws.InputError, match="--negative"):
        ws.ppg.assign_labels([1, 2], **sides)


def test_mad_rule_matches_scipy_and_spares_a_column_whose_mad_is_zero():
    X = np.column_stack([np.random.default_rng(0).standard_t(2, 300), np.arange(300) > 280])
    reach = 3 * median_abs_deviation(X[:, 0], scale="normal")
    low, high = ws.ppg.mad_limits(X)
    assert_allclose([low[0], high[0]], np.median(X[:, 0]) + np.array([-reach, reach]), rtol=1e-5)
    assert_array_equal(ws.ppg.mad_outliers(X), abs(X[:, 0] - np.median(X[:, 0])) > reach)


def test_scaling_clips_at_the_training_limits():
    scaling = ws.ppg.Scaling.fit([[1, 7], [2, 7], [3, 7], [4, 7], [1000, 7]])
    middle = (1 + 3 + 3 * 1.4826) / 2
    assert_allclose(
        scaling.transform([[-5, 1], [middle, 7], [9, 9]]), [[-1, 0], [0, 0], [1, 0]], atol=1e-12
    )
