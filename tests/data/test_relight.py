import numpy as np
import pytest
from PIL import Image

from asmpipe.datasets.faces import Face
from asmpipe.evaluation.relight import face_image, side_light

GREY = np.full((300, 400), 160, np.uint8)
EYES = np.array([[170.0, 120], [230, 120]])
NO_EYES = np.full((2, 2), np.nan)
SQUARE = np.array([[130.0, 86], [270, 86], [270, 226], [130, 226]])
NO_POINTS = np.full((4, 2), np.nan)
HALF_HIDDEN = np.vstack([SQUARE, NO_POINTS])


def cheeks(image):
    return image[140:170, 135:160].mean(), image[140:170, 240:265].mean()


@pytest.mark.parametrize(
    ("points", "eyes"),
    [(SQUARE, EYES), (SQUARE, NO_EYES), (HALF_HIDDEN, NO_EYES), (NO_POINTS, EYES)],
    ids=["face", "object", "hidden points", "eyes only"],
)
def test_one_cheek_is_lit_and_the_seed_chooses_which(points, eyes):
    ratios = np.array([np.divide(*cheeks(side_light(GREY, points, eyes, s))) for s in range(16)])
    assert ((ratios > 3) | (ratios < 1 / 3)).all()
    assert 3 <= (ratios > 1).sum() <= 13


def test_a_thing_without_eyes_has_no_nose_to_cast_a_shadow():
    def dip(eyes, seed):
        """How far the light rises again, on the way from the lit side to the dark one."""
        image = side_light(GREY, SQUARE, eyes, seed)
        line = image[146:166, 170:230].mean(axis=0).reshape(-1, 4).mean(axis=1)
        line = line if np.greater(*cheeks(image)) else line[::-1]
        return (line - np.minimum.accumulate(line)).max()

    assert max(dip(NO_EYES, seed) for seed in range(8)) < 3
    assert min(dip(EYES, seed) for seed in range(8)) > 20


def test_the_nose_casts_a_shadow_away_from_the_lamp():
    for seed in range(8):
        image = side_light(GREY, SQUARE, EYES, seed)
        left, right = cheeks(image)
        beside_nose = image[:, 212:222] if left > right else image[:, 179:189]
        assert beside_nose[148:158].mean() < 0.15 * 160
        assert image[148:158, 186:214].max() > 0.7 * 160


def test_the_light_moves_with_the_face():
    here = side_light(GREY, SQUARE, EYES, 3).astype(float)
    there = side_light(GREY, SQUARE + 30, EYES + 30, 3)
    assert np.abs(here[:-30, :-30] - there[30:, 30:]).mean() < 3
    assert np.abs(here - there).mean() > 10


def test_noise_is_seeded_and_grows_with_the_light():
    image = side_light(GREY, SQUARE, EYES, 5)
    assert np.array_equal(image, side_light(GREY, SQUARE, EYES, 5))
    steps, level = np.diff(image.astype(float), axis=0), image[1:]
    bright, dark = (np.abs(steps[where]).mean() for where in (level > 80, level < 25))
    assert bright > dark > 1


@pytest.mark.parametrize("points", [NO_POINTS, SQUARE[:1]], ids=["nothing known", "one point"])
def test_with_no_extent_the_whole_image_is_the_head(points):
    image = side_light(GREY, points, NO_EYES, 0)
    dark, bright = sorted([image[100:200, 60:120].mean(), image[100:200, 280:340].mean()])
    assert bright > 3 * dark


def test_a_face_is_relit_only_if_it_has_a_seed(tmp_path):
    path = tmp_path / "a.png"
    Image.fromarray(GREY).save(path)
    assert np.array_equal(face_image(Face("a.png", path, "a", SQUARE, EYES)), GREY)
    relit = face_image(Face("a.png", path, "a", SQUARE, EYES, shadow_seed=0))
    assert relit.dtype == np.uint8
    assert np.array_equal(relit, side_light(GREY, SQUARE, EYES, 0))
