import numpy as np
import pytest
from smooth import smooth_noise

from asmpipe.arrays import as_complex, as_points
from asmpipe.augment.camera import photograph
from asmpipe.augment.hardship import EYES, POINTS, Hardship
from asmpipe.augment.occluders import cover
from asmpipe.augment.shadows import cast_shadows
from asmpipe.augment.turning import Turning
from asmpipe.augment.warps import Warper, grid, look_up, random_view, reshaped
from asmpipe.geometry.pyramid import Octaves
from asmpipe.geometry.similarity import pose
from asmpipe.shapes.pca import ShapeModel

DOTS = np.array([-50j, 28 - 15j, 15 + 45j, -20 + 35j, -30 - 20j]) * 0.8 + 120 + 118j
PIXELS = grid(np.arange(240))
DOTTED = (255 * np.exp(-(abs(PIXELS[..., None] - DOTS).min(axis=-1) ** 2) / 12)).astype(np.uint8)
seeds = pytest.mark.parametrize("seed", range(6))


def assert_dots_at(image, points, within):
    pixels = grid(np.arange(len(image)))
    for point in points:
        assert abs(np.average(pixels, weights=image * (abs(pixels - point) < 9)) - point) < within


@seeds
def test_landmarks_follow_a_warped_crop(seed):
    random = np.random.default_rng(seed)
    model = ShapeModel.learn(as_points(DOTS) + random.normal(0, 4, (12, 5, 2)), 0.98)
    warper = Warper(168, 96, as_complex(model.mean) * 0.4, model, bend=1.0)
    framing = (110 * np.exp(1j * seed), 118 + 121j)
    assert_dots_at(*warper.crop(DOTTED, DOTS, framing, np.arange(5), 1.0, random), within=0.3)


@seeds
def test_poses_follow_a_view(seed):
    poses, step = np.column_stack([DOTS, DOTS[1] - DOTS]), (0.8 + seed / 4) * np.exp(1j * seed)
    image, seen = random_view(
        Octaves(DOTTED), poses, 115 + 125j, step, 150, np.random.default_rng(seed)
    )
    assert_dots_at(image, seen[:, 0], within=0.3)
    assert np.abs(seen[:, 1]) == pytest.approx(np.abs(poses[:, 1] / step))


@seeds
def test_a_reshaped_image_has_its_landmarks_at_the_new_shape(seed):
    moved = DOTS + np.random.default_rng(seed).normal(0, 4, 10).view(complex)
    places = reshaped(as_points(PIXELS).astype(np.float32), DOTS, moved, np.zeros(5))
    np.testing.assert_allclose(look_up(places, moved[None])[0], as_points(DOTS), atol=0.3)


def test_a_head_turns_further_as_a_solid_one_would():
    head = np.array(
        [[-1, 0, 0], [1, 0, 0], [-0.4, -0.4, 0.7], [0.4, -0.4, 0.7], [0, 0.1, 1.1], [0, 1, 0.6]]
    )
    random = np.random.default_rng(0)

    def seen(yaw):
        return head[:, 0] * np.cos(yaw) + head[:, 2] * np.sin(yaw) + 1j * head[:, 1]

    yaws = random.normal(0, 0.2, 200)
    shapes = np.array([seen(yaw) * 50 * np.exp(0.3j) + 100 for yaw in yaws])
    turning, tried = Turning(shapes, np.array([1, 0, 3, 2, 4, 5])), np.linspace(-1, 1, 201)

    def misfit(shape, yaw):
        turn, shift = pose(seen(yaw), shape)
        return np.abs(turn * shape + shift - seen(yaw)).max()

    for row in np.flatnonzero((abs(yaws) > 0.05) & (abs(yaws) < 0.4))[:10]:
        shape, nearness = turning.further(row, random)
        assert nearness.argmax() == 4
        yaw = min(tried, key=lambda yaw: misfit(shape, yaw))
        assert misfit(shape, yaw) < 0.03
        assert (yaw - yaws[row]) * np.sign(yaws[row]) > 0.06


def test_shadows_are_seeded_and_often_darken_either_half_of_the_face():
    image, points = np.full((90, 200), 150, np.float32), 140 + 45j + 60 * POINTS

    def shadowed(seed):
        return cast_shadows(image, points, 60, np.random.default_rng(seed))

    np.testing.assert_array_equal(shadowed(0), shadowed(0))
    faces = np.array([shadowed(seed)[15:75, 110:170] for seed in range(200)])
    ratios = faces[..., :20].mean(axis=(1, 2)) / faces[..., 40:].mean(axis=(1, 2))
    assert np.mean(ratios > 3) > 0.2
    assert np.mean(ratios < 1 / 3) > 0.2


def test_occluders_hide_both_eyes_or_the_whole_chin_of_some_faces():
    image, random = smooth_noise((100, 100), 1), np.random.default_rng(0)
    points, eyes = 50 + 50j + 70 * POINTS, 50 + 50j + 70 * EYES
    changed = np.array([cover(image, points, eyes, 55, random) != image for _ in range(300)])
    both_eyes, chin = changed[:, 43, [38, 62]].all(axis=1), changed[:, 70, 38:62].all(axis=1)
    assert 0.1 < np.mean(both_eyes & ~chin) < 0.4
    assert 0.1 < np.mean(chin & ~both_eyes) < 0.4


def test_the_camera_neither_shifts_a_picture_nor_leaves_the_grey_levels():
    image, random = DOTTED.astype(np.float32), np.random.default_rng(0)
    photos = np.array([photograph(image, 96, random) for _ in range(60)])
    assert photos.min() >= 0
    assert photos.max() <= 255
    assert_dots_at(photos.mean(axis=0), DOTS, within=0.2)


def test_no_hardship_changes_nothing():
    image = smooth_noise((64, 64), 1)
    spoilt = Hardship(0, 0, 0, 0).spoil_face(image, 32 + 32j, 40 + 0j, np.random.default_rng(0))
    np.testing.assert_array_equal(spoilt, image)
