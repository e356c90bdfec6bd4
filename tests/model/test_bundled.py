"""The bundled model on one real face, under known changes."""

import cmath
import pickle
import subprocess
import sys

import cv2
import numpy as np
import pytest
from made_up import face as drawn_face
from made_up import mean_error, model
from portrait import PHOTO, bundled, dimmed, error, own_points, placed
from skimage import data, transform

import asmpipe
from asmpipe.arrays import as_complex, as_points
from asmpipe.augment.blinking import shut_eyes
from asmpipe.located import RECOGNITION_POINTS
from asmpipe.model import BUNDLED_MODEL


@pytest.mark.parametrize("degrees", range(0, 360, 30))
def test_a_face_is_fitted_at_any_roll(degrees):
    grey, points = placed(200 + 150j, cmath.rect(1, np.radians(degrees)))
    [face] = bundled().locate(grey)
    assert error(face, points) < 2.5
    assert face.score > 0.9
    upright = bundled().locate(PHOTO)[0].pose
    assert face.pose[:2] == pytest.approx(upright[:2], abs=3)
    assert (face.pose[2] - upright[2] - degrees + 180) % 360 == pytest.approx(180, abs=2)


def test_a_method_that_knows_no_roll_gets_the_face_upright():
    grey, points, _ = drawn_face(20)
    [upright] = model("asm").locate(grey, detector="cnn")
    [sideways] = model("asm").locate(np.rot90(grey), detector="cnn")
    turned_back = as_points(as_complex(sideways.points) * 1j + grey.shape[1] - 1)
    assert mean_error(turned_back, points) < mean_error(upright.points, points) + 2


@pytest.mark.parametrize(("light", "noise"), [(0.2, 12), (0.03, 1)])
def test_a_face_is_fitted_at_night(light, noise):
    grey, points = placed(200 + 150j, 1.5)
    [face] = bundled().locate(dimmed(grey, light, noise))
    assert error(face, points) < 7


@pytest.mark.parametrize("tone", [10, 220])
def test_a_masked_mouth_expects_a_larger_error_than_the_eyes(tone):
    grey, points = placed(200 + 150j, 1.2)
    [plain] = bundled().locate(grey)
    [masked] = bundled().locate(cv2.fillPoly(grey, [points[[*range(1, 16), 29]].astype(int)], tone))
    rise = masked.expected_errors / plain.expected_errors
    assert error(masked, points) < 8
    assert rise[48:].mean() > max(1.4, 1.15 * rise[36:48].mean())


def crowd(turns):
    wall, shapes = np.full((700, 1100), 120, np.uint8), []
    for k, turn in enumerate(turns):
        wall, points = placed(complex(170 + 380 * (k % 3), 180 + 340 * (k // 3)), turn, wall)
        shapes.append(points)
    return wall, shapes


def test_small_faces_are_found_and_max_faces_takes_the_large_ones():
    grey, shapes = crowd([0.38, 1.7, 0.5, 0.8, 0.4])
    assert len(bundled().locate(grey)) == 5
    assert len(bundled().locate(np.rot90(grey))) == 5
    for count in (1, 2):
        faces = sorted(bundled().locate(grey, max_faces=count), key=lambda face: -face.box[2])
        assert [error(f, shapes[k]) < 3 for f, k in zip(faces, (1, 3)[:count], strict=True)] == [
            True
        ] * count


def test_min_score_leaves_out_doubtful_faces():
    boxes = [bundled().locate(PHOTO)[0].box, (0, 190, 60, 60)]
    assert [face.box for face in bundled().locate(PHOTO, boxes, min_score=0.5)] == boxes[:1]
    assert bundled().locate(PHOTO, min_score=1) == []


@pytest.mark.parametrize("name", ["coffee", "rocket", "brick", "page", "coins"])
def test_a_picture_without_people_has_no_face(name):
    assert bundled().locate(getattr(data, name)()) == []


@pytest.mark.parametrize(
    "options",
    [
        {"max_faces": 0},
        {"max_faces": 1.5},
        {"min_score": "high"},
        {"min_score": 2},
        {"boxes": 3},
        {"min_face": "80"},
    ],
)
def test_a_bad_argument_is_an_input_error(options):
    with pytest.raises(asmpipe.InputError):
        bundled().locate(PHOTO, **options)


def test_a_wink_shuts_one_eye():
    assert min(bundled().locate(PHOTO)[0].eye_openness) > 0.6
    outlines = [list(range(36, 42)), list(range(42, 48))]
    for seed in range(6):
        grey, shape = shut_eyes(PHOTO, own_points(), outlines, np.random.default_rng(seed))
        shut = [bool(abs(shape - own_points())[outline].max() > 1) for outline in outlines]
        assert [openness < 0.4 for openness in bundled().locate(grey)[0].eye_openness] == shut


@pytest.mark.parametrize(("turn", "size"), [(1, 112), (cmath.rect(1.3, 2), 112), (1, 224)])
def test_an_aligned_crop_is_the_recognisers_warp(turn, size):
    grey, _ = placed(200 + 150j, turn)
    [face] = bundled().locate(grey)
    five = np.vstack([face.points[36:48].reshape(2, 6, 2).mean(axis=1), face.points[[30, 48, 54]]])
    wanted = (as_points(RECOGNITION_POINTS) + 0.5) * size / 112 - 0.5
    similarity = transform.estimate_transform("similarity", wanted, five)
    expected = transform.warp(grey, similarity, output_shape=(size, size), preserve_range=True)
    crop = asmpipe.align(np.dstack([grey] * 3), pickle.loads(pickle.dumps(face)), size)
    assert (crop.shape, crop.dtype) == ((size, size, 3), np.uint8)
    assert np.abs(crop[..., 0] - expected).mean() < 3


def test_the_bundle_is_small():
    assert sum(path.stat().st_size for path in BUNDLED_MODEL.parent.glob("*.h5")) < 8e6


def test_locating_needs_no_framework_and_attempts_no_connection(tmp_path):
    """The networks are our own kernels, so any connection would have to pass through Python."""
    cv2.imwrite(str(tmp_path / "face.png"), PHOTO)
    code = """if True:
        import sys
        attempts = []
        sys.addaudithook(lambda event, _: event.startswith("socket.") and attempts.append(event))
        import asmpipe
        model = asmpipe.load_model()
        assert model.locate(sys.argv[1]) and model.tracker().update(sys.argv[1])
        assert not {"torch", "onnxruntime", "openvino"} & sys.modules.keys()
        assert not attempts, attempts
    """
    subprocess.run([sys.executable, "-c", code, tmp_path / "face.png"], check=True)
