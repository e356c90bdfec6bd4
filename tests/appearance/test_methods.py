"""`aam` and `lbp-aam`, trained on generated faces and on plain textures."""

from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import pytest
from made_up import face, mean_error
from smooth import smooth_noise

from asmpipe.arrays import as_complex, as_points
from asmpipe.errors import InputError
from asmpipe.features.lbp import LABELS
from asmpipe.features.view import ImageView
from asmpipe.geometry.boxes import SAME_FRAMING
from asmpipe.methods.appearance import method as shared
from asmpipe.methods.base import make_method, make_search
from asmpipe.model import Model, load_model
from asmpipe.planning.methods import plan_method
from asmpipe.shapes.schemes import XM2VTS68, Scheme

TRAIN = {"coarsest": 2, "variance": 0.98, "modes": 8}
SEARCH = {"L": 2, "it_max": 10, "limit": 3.0}
BLOCKS = {
    "aam": {
        "train": TRAIN | {"finest": 1, "displacement": 1.0, "margin": 3.0},
        "search": SEARCH | {"prior": 0.02},
    },
    "lbp-aam": {
        "train": TRAIN | {"finest": 0, "displacement": 2.0, "half_length": 12},
        "search": SEARCH | {"prior": 0.003},
    },
}
both = pytest.mark.parametrize("name", BLOCKS)


def trained(name, examples, scheme=XM2VTS68, seed=0, **settings):
    plan = plan_method(BLOCKS, name)
    settings = plan.settings | settings
    views = [ImageView(grey, box) for grey, _, box in examples]
    shapes = np.array([points for _, points, _ in examples])
    weights = make_method(name, settings).train(views, shapes, scheme, seed)
    return Model(name, name, scheme, settings, plan.searches[0], weights, None, SAME_FRAMING, {})


def training_faces():
    return [face(number, session) for number in range(10) for session in (1, 2)]


@cache
def model(name):
    return trained(name, training_faces())


def errors(fitted, faces):
    """The mean errors of the start shapes and of the fits."""
    fits = [(fitted.fit(grey, box, trace=True), points) for grey, points, box in faces]
    return np.mean([[mean_error(f.trace[0], p), mean_error(f.points, p)] for f, p in fits], axis=0)


def new_faces():
    return [face(number) for number in range(20, 25)]


@both
def test_new_faces_are_fitted(name):
    start, end = errors(model(name), new_faces())
    assert end < 0.6 * start


@both
@pytest.mark.parametrize("size", [2, 3, 12])
def test_one_example_of_any_object_is_enough_to_recover_a_similarity(name, size):
    grey, box = smooth_noise((320, 320), 7).astype(np.uint8), (40, 40, 240, 240)
    points = as_points(160 + 160j + 70 * np.exp(2j * np.pi * np.arange(size) / size))
    fitted = trained(name, [(grey, points, box)], Scheme("ring", size, ()))
    matrix = cv2.getRotationMatrix2D((160, 160), 3, 1.03)
    matrix[:, 2] += 4, -3
    expected = points @ matrix[:, :2].T + matrix[:, 2]
    assert mean_error(points, expected) > 5
    moved = cv2.warpAffine(grey, matrix, grey.shape)
    # Histograms are counted at whole pixels.
    assert mean_error(fitted.fit(moved, box).points, expected) < (0.5 if name == "aam" else 1.2)


@both
def test_a_known_deformation_is_recovered(name):
    grey, box = smooth_noise((320, 320), 6).astype(np.uint8), (40, 40, 240, 240)
    points = np.random.default_rng(0).uniform(80, 240, (12, 2))

    def stretched(factor):
        matrix = np.array([[factor, 0, 160 * (1 - factor)], [0, 1 / factor, 160 - 160 / factor]])
        return cv2.warpAffine(grey, matrix, grey.shape), points @ matrix[:, :2] + matrix[:, 2], box

    fitted = trained(name, [*map(stretched, (0.88, 0.96, 1.04, 1.12))], Scheme("dots", 12, ()))
    start, end = errors(fitted, [stretched(1.08)])
    assert start > 3
    assert end < 0.7


@both
def test_the_appearance_modes_help(name):
    without = trained(name, training_faces(), modes=0)
    assert errors(model(name), training_faces())[1] < 0.9 * errors(without, training_faces())[1]


@both
def test_brightness_and_contrast_hardly_matter(name):
    grey, _, box = face(20)
    dim = (grey * 0.6 + 20).round().astype(np.uint8)
    assert mean_error(model(name).fit(dim, box).points, model(name).fit(grey, box).points) < 1


def test_the_lbp_description_is_four_quadrant_histograms_a_landmark():
    labels = np.random.default_rng(0).integers(LABELS, size=(1, 60, 60), dtype=np.uint8)
    description = model("lbp-aam").method.description({}, Scheme("pair", 2, ()))
    expected = [
        np.bincount(labels[0, rows, columns].ravel(), minlength=LABELS)
        for x, y in ((20, 31), (40, 15))
        for rows in (slice(y - 12, y), slice(y, y + 13))
        for columns in (slice(x - 12, x), slice(x, x + 13))
    ]
    found = description.read(labels, np.array([(20.2, 30.7), (40, 15)]))
    np.testing.assert_allclose(found**2, np.concatenate(expected), rtol=1e-6)
    assert description.landmarks.ravel().tolist() == [0] * 4 * LABELS + [1] * 4 * LABELS


@both
def test_hidden_points_are_allowed(name):
    rng = np.random.default_rng(0)
    faces = [
        (grey, np.where(rng.random((68, 1)) < 0.2, np.nan, points), box)
        for grey, points, box in training_faces()
    ]
    start, end = errors(trained(name, faces), new_faces())
    assert end < 0.6 * start


@both
def test_a_face_at_the_images_border_is_fitted(name):
    grey, points, (x, y, width, height) = face(20)
    left = int(points[:, 0].min()) + 5
    cut = grey[:, left:], points - (left, 0), (x - left, y, width, height)
    start, end = errors(model(name), [cut])
    assert end < 0.75 * start


@both
@pytest.mark.parametrize("box", [(0, 0, 64, 64), (500, -500, 30, 90)])
def test_a_blank_image_gives_finite_points(name, box):
    blank = np.zeros((64, 64), np.uint8)
    on_blanks = trained(name, [(blank, face(0)[1] / 12, (0, 0, 64, 64))] * 2, coarsest=2, finest=2)
    for fitted in (model(name), on_blanks):
        assert np.isfinite(fitted.fit(blank, box).points).all()


@both
def test_the_trace_runs_from_the_given_start_to_the_fit(name):
    grey, points, box = face(20)
    centre = as_complex(points).mean()
    start = as_points((as_complex(points) - centre) * np.exp(0.08j) + centre + 5)
    fit = model(name).fit(grey, box, trace=True, start=start)
    np.testing.assert_allclose(fit.trace[0], start)
    np.testing.assert_array_equal(fit.trace[-1], fit.points)
    assert len(fit.trace) == fit.iterations + 1
    assert mean_error(fit.points, points) < 0.6 * mean_error(start, points)
    assert not model(name).fit(grey, box).trace


@both
def test_searches_fitted_together_give_what_each_gives_alone(name):
    grey, _, box = face(21)
    first = make_search(model(name).method, model(name).search)
    searches = [first, replace(first, prior=1.0), replace(first, L=1, it_max=1)]
    view, predictor = ImageView(grey, box), model(name).predictor
    together = [fit.points for fit in predictor.fit(view, searches)]
    np.testing.assert_array_equal(together, [predictor.fit(view, [s])[0].points for s in searches])
    assert mean_error(together[0], together[1]) > 0.1


@both
def test_a_saved_model_fits_the_same(name, tmp_path):
    grey, _, box = face(20)
    model(name).save(tmp_path / "model.h5")
    loaded = load_model(tmp_path / "model.h5")
    np.testing.assert_array_equal(loaded.fit(grey, box).points, model(name).fit(grey, box).points)


def test_the_seed_decides_the_sample_of_a_large_training_set(monkeypatch):
    monkeypatch.setattr(shared, "MOST_FACES", 6)
    one, again, other = (
        trained("aam", training_faces(), seed=seed, finest=2).weights for seed in (1, 1, 2)
    )
    assert all(np.array_equal(one[key], again[key]) for key in one)
    assert not np.array_equal(one["level2/appearance/mean"], other["level2/appearance/mean"])
    assert len(one["level2/appearance/modes"]) == 2


@pytest.mark.parametrize("level", [0, 3])
def test_a_level_that_is_not_trained_is_refused(level):
    blocks = BLOCKS | {"mine": {"base": "aam", "search": {"L": level}}}
    with pytest.raises(InputError, match=f"L is {level}, but must be from train.finest"):
        plan_method(blocks, "mine")
