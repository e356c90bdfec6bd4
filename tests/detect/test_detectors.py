from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
from skimage import data

from asmpipe.datasets.demo.render import render_face
from asmpipe.detect import mct
from asmpipe.detect.detectors import DETECTORS, detect
from asmpipe.errors import InputError
from asmpipe.evaluation.relight import side_light
from asmpipe.geometry.boxes import overlap
from asmpipe.io.hdf5 import read_arrays, write_arrays
from asmpipe.io.images import to_grey

ASTRONAUT = to_grey(data.astronaut())[:256, 96:352].copy()
EYES = np.array([[107.0, 101.0], [151.0, 104.0]])
either = pytest.mark.parametrize("detector", DETECTORS)


def plain_viola_jones(grey):
    classifier = cv2.CascadeClassifier(cv2.data.haarcascades + "haarcascade_frontalface_alt2.xml")
    return classifier.detectMultiScale(grey, 1.1, 3, minSize=(60, 60))[0].astype(float)


@pytest.fixture(scope="module")
def box():
    return plain_viola_jones(ASTRONAUT)


def best_overlap(found, box):
    return overlap(found.boxes[:1], np.array([box])).max(initial=0)


@either
def test_a_face_is_framed_as_opencv_frames_it(detector, box):
    found = detect(ASTRONAUT, detector)
    assert best_overlap(found, box) > 0.8
    assert found.certain.tolist() == [True] + [False] * (len(found.boxes) - 1)


@either
@pytest.mark.parametrize("scale", [0.35, 9])
def test_boxes_scale_with_the_image(detector, box, scale):
    how = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
    scaled = cv2.resize(ASTRONAUT, None, fx=scale, fy=scale, interpolation=how)
    assert best_overlap(detect(scaled, detector), box * scale) > 0.7


@either
def test_a_face_cut_by_the_border_keeps_its_whole_box(detector, box):
    left = int(box[0] + 0.15 * box[2])
    found = detect(ASTRONAUT[:, left:], detector)
    assert found.boxes[0, 0] < 0
    assert best_overlap(found, box - (left, 0, 0, 0)) > 0.7


@either
def test_a_face_may_fill_the_image(detector, box):
    x, y, side, _ = (box - (-5, -5, 10, 10)).astype(int)
    found = detect(ASTRONAUT[y : y + side, x : x + side], detector)
    assert best_overlap(found, box - (x, y, 0, 0)) > 0.6


@either
def test_every_face_of_a_group_is_found_best_first(detector, box):
    found = detect(np.tile(ASTRONAUT, (2, 2)), detector, 60)
    boxes = box + [(x, y, 0, 0) for x in (0, 256) for y in (0, 256)]
    assert found.certain.sum() == 4
    assert (overlap(boxes, found.boxes[found.certain]).max(axis=1) > 0.7).all()
    assert (np.diff(found.scores) <= 0).all()


@either
def test_faces_well_under_the_smallest_size_are_passed_over(detector):
    assert not detect(ASTRONAUT, detector, 200).certain.any()


@either
@pytest.mark.parametrize("shape", [(1, 1), (2, 900), (17, 16), (24, 24), (120, 160)])
@pytest.mark.parametrize("level", [0, 200])
def test_a_blank_image_of_any_size_gives_an_empty_result(detector, shape, level):
    found = detect(np.full(shape, level, np.uint8), detector)
    assert (found.boxes.shape, found.scores.shape, found.certain.shape) == ((0, 4), (0,), (0,))
    assert found.certain.dtype == bool


@either
def test_threads_get_what_one_thread_gets(detector):
    images = [ASTRONAUT[k : 256 - k, 2 * k :] for k in range(0, 24, 3)]

    def boxes(grey):
        return detect(grey, detector, 60).boxes.tolist()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(boxes, images)) == list(map(boxes, images))


@pytest.mark.parametrize(
    ("detector", "min_face", "message"),
    [("hog", None, "mct, viola-jones"), ("mct", 0, "positive"), ("mct", np.nan, "positive")],
)
def test_bad_arguments_are_named(detector, min_face, message):
    with pytest.raises(InputError, match=message):
        detect(ASTRONAUT, detector, min_face)


@pytest.mark.parametrize("degrees", [-22, 22])
def test_mct_finds_a_tilted_face(box, degrees):
    turn = cv2.getRotationMatrix2D(tuple(box[:2] + box[2:] / 2), degrees, 1)
    assert best_overlap(detect(cv2.warpAffine(ASTRONAUT, turn, (256, 256)), "mct"), box) > 0.7


@pytest.mark.parametrize("seed", range(4))
def test_mct_finds_a_face_under_side_light(box, seed):
    dark = side_light(ASTRONAUT, np.full((1, 2), np.nan), EYES, seed)
    assert best_overlap(detect(dark, "mct"), box) > 0.6


def test_mct_finds_a_rendered_face_with_one_lamp_off():
    lit, dark = (to_grey(render_face("003", 1, shot)[0]) for shot in ("1", "l1"))
    found = detect(dark, "mct")
    assert found.certain[0]
    assert best_overlap(found, plain_viola_jones(lit)) > 0.6


def test_the_bundled_detector_is_small():
    assert mct.WEIGHTS.stat().st_size <= 700_000


def test_a_damaged_or_newer_detector_file_is_refused(tmp_path):
    path = tmp_path / "detector.h5"
    path.write_bytes(mct.WEIGHTS.read_bytes()[:5000])
    with pytest.raises(InputError, match="cannot read the detector"):
        mct.Detector.load(path)
    header, arrays = read_arrays(mct.WEIGHTS)
    write_arrays(path, header | {"version": header["version"] + 1}, arrays)
    with pytest.raises(InputError, match="format version"):
        mct.Detector.load(path)
