from dataclasses import replace

import numpy as np
import pytest
from report.made_up import EYE_DISTANCE, SCHEME, SHAPE

from asmpipe.evaluation import metrics


def test_the_histogram_has_whole_pixel_bins_and_one_for_failures():
    errors = np.array([0, 1, 1.01, 14, 14.01, np.inf, np.inf, 3, np.nan])
    expected = np.zeros(15)
    expected[[0, 1, 2, 13, 14]] = 2, 1, 1, 1, 3
    assert metrics.error_histogram(errors) == pytest.approx(expected / 8)


def test_jesorskys_measure_takes_the_worse_eye_whichever_way_the_eyes_are_listed():
    found = SHAPE.copy()
    found[3:5] += [[3, 4], [0, -10]]
    for scheme in (SCHEME, replace(SCHEME, eyes=SCHEME.eyes[::-1])):
        assert metrics.jesorsky(found, SHAPE[3:5], scheme) == 10 / EYE_DISTANCE


def test_the_reference_length_with_a_hidden_eye_and_with_no_eyes():
    shapes = np.array([SHAPE, 2 * SHAPE, 3 * SHAPE, np.nan * SHAPE])
    shapes[2, 3] = np.nan
    lengths = metrics.reference_lengths(shapes, SCHEME) / EYE_DISTANCE
    assert lengths == pytest.approx([1, 2, 3, np.nan], rel=0.05, nan_ok=True)
    square = np.array([[[0.0, 0], [6, 0], [6, 8], [0, 8]]])
    assert metrics.reference_lengths(square, replace(SCHEME, eyes=None)) == pytest.approx([10])
