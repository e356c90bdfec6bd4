from dataclasses import replace

import cv2
import numpy as np
import pytest
from made_up import ACTIVE_SHAPE_METHODS, face, mean_error, model, plan, train

from asmpipe.features.view import ImageView
from asmpipe.methods.base import make_search

UNSEEN = range(20, 26)
# A profile's or an undivided square's histogram barely changes with position, as the paper says.
SHARP = [name for name in ACTIVE_SHAPE_METHODS if name not in ("lbp-profile", "lbp-square")]


def errors(trained, slip=0):
    """The mean error of the start shape, and of the fit, on unseen faces."""
    pairs = []
    for grey, points, (x, y, width, height) in map(face, UNSEEN):
        fit = trained.fit(grey, (x + slip, y, width, height), trace=True)
        pairs.append([mean_error(fit.trace[0], points), mean_error(fit.points, points)])
    return np.mean(pairs, axis=0)


@pytest.mark.parametrize("name", SHARP)
def test_the_search_closes_in_on_unseen_faces(name):
    start, end = errors(model(name))
    assert end < 0.7 * start


@pytest.mark.parametrize("name", ACTIVE_SHAPE_METHODS)
@pytest.mark.parametrize("seed", range(3))
def test_the_fit_moves_with_the_image(name, seed):
    grey, _, (x, y, width, height) = face(20 + seed)
    # A wide border keeps the frame inside both images.
    left, top = np.random.default_rng(seed).integers(1, 90, 2)
    large = np.pad(grey, 400, mode="edge")
    before = model(name).fit(large, (x + 400, y + 400, width, height)).points
    after = model(name).fit(large[top:, left:], (x + 400 - left, y + 400 - top, width, height))
    np.testing.assert_allclose(after.points + np.array([left, top]), before, atol=0.02)


@pytest.mark.parametrize("name", SHARP)
@pytest.mark.parametrize("seed", range(2))
def test_the_fit_scales_with_the_image(name, seed):
    scale, gaps = np.random.default_rng(seed).uniform(1.2, 3), []
    for grey, _, box in map(face, UNSEEN):
        scaled = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC)
        after = model(name).fit(scaled, tuple(scale * np.array(box))).points
        gaps.append(mean_error((after + 0.5) / scale - 0.5, model(name).fit(grey, box).points))
    assert np.median(gaps) < 1.5


@pytest.mark.parametrize("name", ACTIVE_SHAPE_METHODS)
def test_cells_that_share_their_work_give_the_points_of_single_fits(name):
    trained, (grey, _, box) = model(name), face(21)
    cells = plan(name, search={"L": [0, 1], "n_s": [2, 5]}).searches
    together = trained.predictor.fit(
        ImageView(grey, box), [make_search(trained.method, cell) for cell in cells]
    )
    for cell, fit in zip(cells, together, strict=True):
        np.testing.assert_array_equal(
            replace(trained, search=cell).fit(grey, box).points, fit.points
        )


@pytest.mark.parametrize(("q", "iterations"), [(0.0, 3), (1.0, 12)])
def test_q_and_it_max_end_a_level(q, iterations):
    trained = model("asm")
    noise = np.random.default_rng(0).integers(0, 256, (400, 400), np.uint8)
    search = {**trained.search, "L": 2, "it_max": 4, "q": q, "stop": "candidates"}
    fit = replace(trained, search=search).fit(noise, (80, 80, 240, 240), trace=True)
    assert fit.iterations == len(fit.trace) - 1 == iterations


def test_the_window_shrinks_from_the_coarsest_level():
    trained = model("asm")
    search = make_search(trained.method, {**trained.search, "L": 2, "n_s": 7})
    assert [search.reach(level) for level in (2, 1, 0)] == [7, 7, 7]
    assert [replace(search, shrink_window=True).reach(level) for level in (2, 1, 0)] == [7, 3, 1]


@pytest.mark.parametrize("name", ["asm", "lbp-divided", "asm-2d"])
def test_hidden_points_and_mirrored_images_train_as_well(name):
    def hide(shapes):
        shapes[np.random.default_rng(0).random(shapes.shape[:2]) < 0.2] = np.nan
        return shapes

    start, end = errors(train(name, {"mirror": True}, edit_shapes=hide))
    assert end < 0.7 * start


def test_many_starts_keep_the_pose_that_fits():
    trained = train("lbp-divided", {"poses": 2}, {"L": 0, "n_s": 2})
    mean = trained.weights["starts"][0]
    starts = np.array([mean, mean + np.array([-45, 0]), mean + np.array([45, 0])])
    one = replace(trained, weights={**trained.weights, "starts": starts})
    many = replace(one, search={**one.search, "many_starts": True})
    assert errors(many, slip=45)[1] < 6
    assert errors(one, slip=45)[1] > 20


@pytest.mark.parametrize("name", ACTIVE_SHAPE_METHODS)
@pytest.mark.parametrize("box", [(0, 0, 30, 30), (-500, 900, 40, 3)])
def test_a_blank_image_gives_finite_points(name, box):
    assert np.isfinite(model(name).fit(np.zeros((30, 30), np.uint8), box).points).all()
