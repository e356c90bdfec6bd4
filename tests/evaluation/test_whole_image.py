"""Where there are no boxes and the detector finds nothing, the image may be the box."""

from pathlib import Path

import numpy as np
import pytest

from asmpipe.datasets.faces import Dataset, Face
from asmpipe.detect.detectors import Detections
from asmpipe.errors import InputError
from asmpipe.evaluation.baseline import start_shapes
from asmpipe.evaluation.starts import calibrate_boxes, with_detected_boxes
from asmpipe.shapes.schemes import Scheme

KITE = np.array([[10.0, 30], [50, 10], [90, 30], [50, 50]])
NOTHING = [Detections.upright(np.zeros((0, 4)), np.zeros(0), np.zeros(0, bool))] * 4


def kites(images, size):
    eyes = np.full((2, 2), np.nan)
    faces = (
        Face(name, Path(name), name, KITE, eyes, split=split, size=size)
        for name, split in zip(images, ["train"] * 3 + ["test"], strict=True)
    )
    return Dataset(Scheme("kite", 4, ()), tuple(faces))


def test_one_large_object_an_image_starts_from_the_image():
    dataset = kites("abcd", (100, 60))
    calibration = calibrate_boxes(dataset, NOTHING, "detected")
    boxed = with_detected_boxes(dataset, calibration, NOTHING)
    assert {face.box for face in boxed.faces} == {(0, 0, 100, 60)}
    starts = start_shapes(boxed, calibration, NOTHING, "detected")["detected", "test"]
    np.testing.assert_allclose(starts.points, [KITE])


@pytest.mark.parametrize(("images", "size"), [("aacd", (100, 60)), ("abcd", (1000, 600))])
def test_small_or_several_objects_need_boxes(images, size):
    with pytest.raises(InputError, match="for the image to be the box"):
        calibrate_boxes(kites(images, size), NOTHING, "detected")
