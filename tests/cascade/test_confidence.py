import numpy as np
import pytest
from scipy.special import expit

from asmpipe.methods.regression.calibration import CLUTTER_ODDS, calibration
from asmpipe.methods.regression.confidence import (
    evidence,
    score,
    true_verdict,
    uncalibrated,
)
from asmpipe.methods.regression.placement import Placement
from asmpipe.shapes.schemes import Scheme


def test_calibration_recovers_a_known_miscalibration():
    random = np.random.default_rng(0)
    verdicts = random.normal(0, [3, 3, 0.7, 0.7, 0.7], (20_000, 5))
    outcomes = random.random((20_000, 2)) < expit(verdicts[:, :2] * [0.5, 1.5] + [1, -1])
    errors = random.gamma(4, np.exp(0.7 * verdicts[:, 2:] + [0.2, 0.3, 0.4]) / 4)
    truths = np.hstack([outcomes, errors])
    truths[::7, 1:4] = np.nan
    gains, biases = calibration(np.array(list(map(evidence, verdicts))), truths)
    np.testing.assert_allclose(gains, [0.5, 1.5, 0.7, 0.7, 0.7], atol=0.06)
    np.testing.assert_allclose(biases, [1 - np.log(CLUTTER_ODDS), -1, 0.2, 0.3, 0.4], atol=0.07)


def test_calibration_weighs_a_further_doubt_by_what_it_tells():
    random = np.random.default_rng(0)
    telling, idle = 0.02 * np.exp(random.normal(0, 1, (2, 4000, 3)))
    weighed = np.array(list(map(evidence, random.normal(0, 1, (4000, 5)), telling, idle)))
    outcomes = random.random((4000, 2)) < expit(-2 * weighed[:, 2, :2])
    errors = random.gamma(4, np.exp(0.5 * weighed[:, 2, 2:]) / 4)
    weights = calibration(weighed, np.hstack([outcomes, errors]))
    np.testing.assert_allclose(weights[2:], [[-2, -2, 0.5, 0.5, 0.5], [0] * 5], atol=0.2)


def test_a_few_cases_with_no_failure_leave_the_judge_nearly_as_it_is():
    verdicts = np.tile([6.0, 4.0, 0.0], (5, 1))
    lines = calibration(np.array(list(map(evidence, verdicts))), np.ones((5, 3)))
    np.testing.assert_allclose(lines[:, 1], uncalibrated(1)[:, 1], atol=0.1)


@pytest.mark.parametrize(("odds", "expected"), [((-900, 900), 0), ((900, -900), 0.5), ((9, 9), 1)])
def test_the_score_tells_no_face_from_a_poor_fit_from_a_good_one(odds, expected):
    assert score(np.array(odds)) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(
    ("eye", "miss", "expected"),
    [(50, 8, [1, 1]), (30, 8, [1, 0]), (np.nan, 8, [1, 1]), (50, 15, [1, 0]), (50, 40, [0, 0])],
)
def test_a_fit_is_good_within_a_tenth_of_its_own_eye_distance(eye, miss, expected):
    fitted = np.array([-50, 50, -200j, 200j])
    truth = np.array([-eye, eye, -200j, 200j])
    placement = Placement(fitted / 400, offset=0j, span=1.0, unit=0.25)
    scheme = Scheme("cross", 4, (), eyes=((0,), (1,)))
    found = np.where(np.isnan(truth), fitted, truth) + miss
    assert true_verdict(found, truth, placement, scheme)[:2].tolist() == expected
