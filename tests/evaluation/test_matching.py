from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from made_up import face

from asmpipe.datasets.faces import Face
from asmpipe.detect.detectors import Detections
from asmpipe.evaluation.box_calibration import BoxCalibration
from asmpipe.geometry.boxes import overlap, reframe
from asmpipe.shapes.schemes import XM2VTS68

GIVEN = (0.05, 0.1, 0.7, 0.9)


def detections(*boxes):
    return Detections.upright(
        np.reshape(boxes, (-1, 4)) * 1.0, np.ones(len(boxes)), np.ones(len(boxes)) > 0
    )


def annotated(number):
    _, points, box = face(number)
    given = reframe(np.array([box]), GIVEN)[0]
    return Face("", Path(), "", points, XM2VTS68.eye_centres(points), given)


@pytest.fixture(scope="module")
def calibration():
    found = [detections((0, 0, 40, 40), face(number)[2]) for number in range(12)]
    return BoxCalibration.learn(list(map(annotated, range(12))), found, given=True)


def test_the_way_from_detected_to_given_boxes_is_recovered(calibration):
    assert calibration.to_given == pytest.approx(GIVEN)


@pytest.mark.parametrize("hidden", [[], range(15, 48), range(68)], ids=["none", "upper", "all"])
def test_the_box_on_the_face_is_picked_whatever_is_hidden(calibration, hidden):
    points, (x, y, width, height) = face(20)[1].copy(), face(20)[2]
    points[list(hidden)] = np.nan
    one, true = replace(annotated(20), points=points), np.array([[x, y, width, height]])
    assert overlap(calibration.expected_box(one), true) > 0.8
    found = detections((x + width, y, width, height), *true, (x + 80, y + 80, 60, 60))
    np.testing.assert_array_equal(calibration.on_face(one, found).boxes, true)


def test_a_detector_that_finds_nothing_gets_no_calibration():
    assert (
        BoxCalibration.learn([annotated(0)] * 4, [detections()] * 4, given=True).around_points
        is None
    )
