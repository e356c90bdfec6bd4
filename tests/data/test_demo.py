from itertools import combinations

import cv2
import numpy as np
import pytest
from PIL import Image
from scipy.ndimage import map_coordinates
from scipy.spatial import procrustes

from asmpipe.datasets.demo.dataset import demo_subjects, write_subjects
from asmpipe.datasets.demo.relief import ORIGIN, Patch, Relief, oval
from asmpipe.datasets.demo.render import render_face
from asmpipe.datasets.kinds.lausanne import CLIENTS, EVALUATION_IMPOSTORS, TEST_IMPOSTORS
from asmpipe.errors import InputError
from asmpipe.io.images import to_grey
from asmpipe.shapes.schemes import XM2VTS68


@pytest.fixture(scope="module")
def faces():
    return [render_face(subject) for subject in demo_subjects(20)]


def sample(plane, points):
    return map_coordinates(plane.astype(float), np.transpose(points)[::-1], order=1)


def parts(subjects):
    return [len({*subjects} & {*part}) for part in (CLIENTS, EVALUATION_IMPOSTORS, TEST_IMPOSTORS)]


def test_subjects_keep_the_protocols_proportions():
    assert parts(demo_subjects(295)) == [200, 25, 70]
    assert parts(demo_subjects(59)) == [40, 5, 14]
    for count in range(3, 296):
        sizes = parts(demo_subjects(count))
        assert sum(sizes) == count
        assert min(sizes) >= 1


@pytest.mark.parametrize("count", [2, 296])
def test_an_impossible_size_is_refused(count):
    with pytest.raises(InputError, match="3 to 295"):
        demo_subjects(count)


def test_files_follow_xm2vts_and_do_not_depend_on_the_shard(tmp_path):
    write_subjects(tmp_path, ["003", "342"], seed=7)
    standard = [f"342_{session}_{shot}" for session in "1234" for shot in "12"]
    darkened = [f"342_4_{shot}" for shot in ("l1", "l2", "r1", "r2")]
    assert {path.name for path in tmp_path.glob("*342*")} == {
        *(f"{stem}.ppm" for stem in standard + darkened),
        *(f"{stem}.pts" for stem in standard),
        *(f"{stem}.pos" for stem in darkened),
    }
    assert len({path.read_bytes() for path in tmp_path.glob("*.ppm")}) == 24

    image, points = render_face("342", 2, "1", seed=7)
    assert image.shape == (576, 720, 3)
    assert np.array_equal(Image.open(tmp_path / "342_2_1.ppm"), image)
    written = np.loadtxt(tmp_path / "342_2_1.pts", skiprows=3, max_rows=68)
    assert np.allclose(written, points, atol=0.01)
    eyes = render_face("342", 4, "r2", seed=7)[1][[31, 36]]
    assert np.allclose(np.loadtxt(tmp_path / "342_4_r2.pos"), eyes.ravel(), atol=0.01)
    assert not np.allclose(render_face("342", 2, "1", seed=8)[1], points, atol=1)


def test_a_subject_is_more_like_itself_than_like_others(faces):
    shapes = [points for _, points in faces[:8]]
    again = [render_face(subject, 2, "2")[1] for subject in demo_subjects(20)[:8]]
    within = np.median([procrustes(*pair)[2] for pair in zip(shapes, again, strict=True)])
    between = np.median([procrustes(*pair)[2] for pair in combinations(shapes, 2)])
    assert 1e-5 < within < 0.75 * between


def test_points_are_in_xm2vts_order(faces):
    mean = np.mean([points - points.mean(axis=0) for _, points in faces], axis=0)
    x, y = mean.T
    assert x[36] - x[31] == pytest.approx(100, abs=4)
    assert np.abs(mean[list(XM2VTS68.mirror)] * (-1, 1) - mean).max() < 6
    for rightwards in (range(1, 14), [21, 22, 23, 24, 18, 17, 16, 15], [27, 31, 29, 34, 36, 32]):
        assert (np.diff(x[list(rightwards)]) > 0).all()
    for downwards in ([22, 26, 28, 31, 30, 38, 39, 40], [67, 41, 51, 64, 66, 61, 57, 7]):
        assert (np.diff(y[downwards]) > 0).all()


def test_pupils_are_centred_on_their_landmarks(faces):
    steps = np.array([(0, 0), (2, 0), (0, 2), (-2, 0), (0, -2)])
    for image, points in faces:
        for pupil in points[[31, 36]]:
            assert np.median(sample(image.max(axis=2), pupil + steps)) < 25


@pytest.mark.parametrize("landmark", [49, 53, 56, 57, 58])
def test_lips_end_at_their_landmarks(faces, landmark):
    offsets = np.arange(-4, 4.01, 0.25)
    redness = 0
    for image, points in faces:
        line = points[landmark] + offsets[:, None] * (0, 1)
        redness += sample(image[..., 0], line) / sample(image[..., 1], line)
    halfway = np.abs(redness - (redness[0] + redness[-1]) / 2).argmin()
    assert abs(offsets[halfway]) <= 0.75


def test_viola_jones_finds_the_lit_faces(faces):
    cascade = cv2.CascadeClassifier(cv2.data.haarcascades + "haarcascade_frontalface_alt2.xml")
    found = 0
    for image, points in faces:
        boxes = cascade.detectMultiScale(to_grey(image), minSize=(150, 150))
        found += any(np.hypot(*(box[:2] + box[2:] / 2 - points[67])) < 50 for box in boxes)
    assert found >= 19


@pytest.mark.parametrize(
    ("shot", "low", "high"), [("1", 0.7, 1.4), ("l1", 3, 20), ("r1", 0, 1 / 3)]
)
def test_a_darkened_shot_is_lit_from_its_side(shot, low, high):
    image, points = render_face("003", 4, shot)
    left, right = sample(to_grey(image), (points[[2, 12]] + points[[39, 43]]) / 2)
    assert low < left / right < high


def test_a_patch_has_its_outlines_area_and_centre():
    patch, whole = Patch(oval((10.3, -20.6), 40, 25)), np.zeros((576, 720))
    whole[patch.region] = patch.cover
    moments = cv2.moments(whole)
    assert moments["m00"] == pytest.approx(np.pi * 40 * 25, rel=0.03)
    centre = np.array([moments["m10"], moments["m01"]]) / moments["m00"] - ORIGIN
    assert centre == pytest.approx((10.3, -20.6), abs=0.2)


def test_a_wall_casts_a_shadow_as_long_as_the_lamps_angle_says():
    relief = Relief((200, 200, 200))
    relief.backdrop[:] = 0
    relief.height[:, 300:360] = 60
    row = relief.lit([(-60, 1.0)], ambient=0)[288, :, 0]
    assert row[100] == pytest.approx(200 * np.cos(np.radians(60)), abs=1)
    assert (row[360:] < 50).sum() == pytest.approx(60 * np.tan(np.radians(60)), abs=12)
