"""The whole method, on drawn kites: no face, no mirror, no eyes, and some corners hidden."""

from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest

from asmpipe.arrays import as_complex, as_points
from asmpipe.errors import InputError
from asmpipe.features.view import ImageView
from asmpipe.methods.base import make_method
from asmpipe.methods.cascade import Search
from asmpipe.methods.cascade_tuned import best_share
from asmpipe.methods.regression.tuned import any_cascade
from asmpipe.shapes.schemes import Scheme

KITE, EDGES = Scheme("kite", 5, ()), Scheme("edges", 3, ())
CORNERS = np.array([-50j, 28 - 15j, 15 + 45j, -20 + 35j, -30 - 20j])
ONCE = [Search(restarts=0)]


def cascade(crops, spans=(38, 56, 96), name="cascade", **changes):
    bounds = {"crops_per_face": 1, "min_crops": crops, "max_crops": crops}
    shares = {"shadows": 0.5, "occluders": 0.2, "turned": 0.2}
    return make_method(name, {"spans": spans, "epochs": 4} | bounds | shares | changes)


def kites(count, seed):
    random = np.random.default_rng(seed)
    views, shapes = [], []
    for _ in range(count):
        centre = complex(*random.uniform(90, 110, 2))
        turn = np.exp(complex(*random.normal(0, 0.08, 2)))
        shape = as_points(centre + turn * CORNERS) + random.normal(0, 4, (5, 2))
        grey = cv2.resize(random.integers(40, 110, (12, 12), dtype=np.uint8), (200, 200))
        cv2.fillPoly(grey, [np.rint(shape * 16).astype(np.int32)], 200, cv2.LINE_AA, shift=4)
        views.append(ImageView(grey, (centre.real - 35, centre.imag - 55, 70.0, 110.0)))
        shapes.append(shape)
    return views, np.array(shapes)


@pytest.fixture(scope="module")
def weights():
    method, (views, shapes) = cascade(1500), kites(12, seed=0)
    shapes[:5][np.diag_indices(5)] = np.nan
    weights = method.train(views, shapes, KITE, seed=0)
    return method.calibrate(weights, ONCE[0], *kites(5, 1), KITE, 0)


@pytest.fixture(scope="module")
def predictor(weights):
    return cascade(1500).predictor(weights, KITE)


@pytest.fixture(scope="module")
def unseen():
    return kites(20, seed=2)


def distances(fits, shapes):
    return np.linalg.norm([fit.points for fit in fits] - shapes, axis=-1)


def test_it_finds_the_corners_and_knows_how_well(predictor, unseen):
    views, shapes = unseen
    fits = [predictor.fit(view, ONCE, trace=True)[0] for view in views]
    errors = distances(fits, shapes).mean()
    assert np.linalg.norm([fit.trace[0] for fit in fits] - shapes, axis=-1).mean() > 5
    assert errors < 2
    assert 0.5 < np.mean([fit.expected_errors for fit in fits]) / errors < 2
    assert np.median([fit.score for fit in fits]) > 0.8
    assert len(fits[0].trace) == 4
    np.testing.assert_array_equal(fits[0].trace[-1], fits[0].points)


def test_a_half_in_deep_shadow_barely_moves_the_fit(predictor, unseen):
    views, shapes = unseen
    light = np.interp(np.arange(200), [95, 105], [0.08, 1])
    dark = [ImageView(np.rint(view.grey() * light).astype(np.uint8), view.box) for view in views]
    assert distances([predictor.fit(view, ONCE)[0] for view in dark], shapes).mean() < 2.5


@pytest.mark.parametrize("zoom", [0.5, 3, 14])
def test_the_fit_follows_the_size_of_the_image(predictor, unseen, zoom):
    view = unseen[0][0]
    x, y, width, height = np.array(view.box) * zoom
    grey = cv2.resize(view.grey(), None, fx=zoom, fy=zoom)
    [plain] = predictor.fit(view, ONCE)
    [zoomed] = predictor.fit(ImageView(grey, (x, y, width, height)), ONCE)
    np.testing.assert_allclose((zoomed.points + 0.5) / zoom - 0.5, plain.points, atol=0.8)
    np.testing.assert_allclose(zoomed.expected_errors / zoom, plain.expected_errors, rtol=0.3)


@pytest.mark.parametrize("box", [(50, 50, 70, 110), (-900, 4e6, 70, 110), (0, 0, 1, 1e7)])
@pytest.mark.parametrize("level", [0, 130, 255])
def test_a_box_on_a_wall_gives_points_and_a_low_score(predictor, level, box):
    wall = (level + np.random.default_rng(0).normal(0, level / 100, (200, 200))).clip(0, 255)
    [fit] = predictor.fit(ImageView(wall.astype(np.uint8), box), [Search(restarts=4)])
    assert np.isfinite(fit.points).all()
    assert fit.score < 0.2


def test_restarts_rescue_boxes_that_are_far_off(predictor, unseen):
    views, shapes = unseen
    astray = [ImageView(view.grey(), np.add(view.box, (24, 0, 0, 0))) for view in views]
    searches = [Search(restarts=0), Search(restarts=4)]
    once, again = zip(*(predictor.fit(view, searches) for view in astray), strict=True)
    assert all(a.score >= b.score for a, b in zip(again, once, strict=True))
    assert distances(again, shapes).mean() < distances(once, shapes).mean()


def test_every_stage_brings_the_shape_closer(predictor, unseen):
    views, shapes = unseen
    traces = np.array([predictor.fit(view, ONCE, trace=True)[0].trace for view in views])
    errors = np.linalg.norm(traces - shapes[:, None], axis=-1).mean(axis=(0, 2))
    assert (errors[1:] < errors[:-1]).all()


def test_a_covered_corner_expects_a_larger_error(predictor, unseen):
    views, shapes = unseen
    covered = [
        ImageView(cv2.circle(view.grey().copy(), shape[2].astype(int), 22, 10, -1), view.box)
        for view, shape in zip(views, shapes, strict=True)
    ]
    plain, fits = ([predictor.fit(view, ONCE)[0] for view in each] for each in (views, covered))
    rise = np.mean(
        [a.expected_errors / b.expected_errors for a, b in zip(fits, plain, strict=True)], 0
    )
    assert rise.argmax() == 2
    assert rise[2] > 1.3


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_fit_follows_a_known_roll_or_a_start_shape(predictor, unseen, turns):
    view, turn, middle = unseen[0][0], (-1j) ** turns, 99.5 + 99.5j
    [plain] = predictor.fit(view, ONCE)
    expected = as_points((as_complex(plain.points) - middle) * turn + middle)
    x, y, width, height = view.box
    centre = (complex(x + (width - 1) / 2, y + (height - 1) / 2) - middle) * turn + middle
    box = (centre.real - (width - 1) / 2, centre.imag - (height - 1) / 2, width, height)
    grey = np.rot90(view.grey(), turns).copy()
    [rolled] = predictor.fit(ImageView(grey, box, roll=np.angle(turn)), ONCE)
    np.testing.assert_allclose(rolled.points, expected, atol=0.1)
    [started] = predictor.fit(ImageView(grey, (0, 0, 9, 9), start=expected + 4), ONCE, trace=True)
    np.testing.assert_allclose(started.trace[0], expected + 4)
    np.testing.assert_allclose(started.points, expected, atol=1.5)


def test_training_from_start_weights_keeps_what_they_knew(weights, unseen):
    method, few = cascade(60), kites(4, seed=3)

    def error(trained):
        fits = [method.predictor(trained, KITE).fit(view, ONCE)[0] for view in unseen[0]]
        return distances(fits, unseen[1]).mean()

    assert error(method.train_from(weights, *few, KITE, 0)) < 0.6 * error(
        method.train(*few, KITE, 0)
    )
    with pytest.raises(InputError, match="not for 6 points"):
        method.train_from(weights, *few, Scheme("other", 6, ()), 0)


@pytest.mark.parametrize(("slip", "stages"), [(0, 3), (12, 2)])
def test_finer_stages_are_added_for_precise_labels_only(slip, stages):
    views, shapes = kites(60, seed=0)
    shapes += np.random.default_rng(0).normal(0, slip, shapes.shape)
    method = cascade(600, [32, 48], finest_span=90)
    assert method.predictor(method.train(views, shapes, KITE, 0), KITE).stage_count == stages


def test_it_calibrates_on_faces_that_all_hide_a_point(weights, unseen):
    with_eyes = Scheme("kite", 5, (), mirror=(0, 4, 3, 2, 1), eyes=((4,), (1,)))
    method, (views, shapes) = cascade(200), kites(2, seed=1)
    shapes[:, 2] = np.nan
    calibrated = method.calibrate(weights, ONCE[0], views, shapes, with_eyes, 0)
    fit = method.predictor(calibrated, with_eyes).fit(unseen[0][0], ONCE)[0]
    assert fit.score > 0.5
    assert (fit.expected_errors < 10).all()


def test_threads_share_a_predictor(predictor, unseen):
    def points(view):
        return predictor.fit(view, ONCE)[0].points

    views = unseen[0] * 5
    with ThreadPoolExecutor(4) as pool:
        np.testing.assert_array_equal(list(pool.map(points, views)), list(map(points, views)))


def test_the_seed_decides_the_weights():
    method, (views, shapes) = cascade(40, spans=(38,)), kites(12, seed=0)
    one, same, other = (method.train(views, shapes, KITE, seed) for seed in (1, 1, 2))
    np.testing.assert_equal(one, same)
    assert not np.array_equal(one["stages/0/joint/weights"], other["stages/0/joint/weights"])


@pytest.mark.parametrize("change", [{"shadows": 0.0}, {"occluders": 0.0}, {"epochs": 9}])
def test_each_setting_reaches_the_training(change):
    views, shapes = kites(12, seed=0)
    usual, changed = (
        cascade(40, (38,), **each).train(views, shapes, KITE, 1) for each in ({}, change)
    )
    assert not np.array_equal(usual["stages/0/joint/weights"], changed["stages/0/joint/weights"])


def test_194_points_fit_in_five_megabytes():
    views, corners = kites(12, seed=0)
    rings = np.resize([1, 0.7, 0.4], 194)[:, None]
    turns = np.linspace(0, 5, 194, endpoint=False)
    outlines = as_points(
        np.array([np.interp(turns, range(5), c, period=5) for c in as_complex(corners)])
    )
    shapes = outlines * rings + corners.mean(axis=1, keepdims=True) * (1 - rings)
    scheme, method = Scheme("dense", 194, ()), cascade(32, spans=(38, 44, 56, 72, 96, 128))
    weights = method.train(views, shapes, scheme, seed=0)
    assert sum(array.nbytes for array in weights.values()) < 4.9e6
    assert method.predictor(weights, scheme).fit(views[0], ONCE)[0].points.shape == (194, 2)


def edge_points(shapes):
    """Another scheme of the same kites: a point a third along each of three edges."""
    return (2 * shapes + np.roll(shapes, 1, axis=1))[:, :3] / 3


@pytest.fixture(scope="module")
def tuned(weights):
    method = cascade(200, [96], "cascade-tuned")
    (views, shapes), (others, their_shapes) = kites(8, seed=3), kites(4, seed=4)
    shapes = edge_points(shapes)
    shapes[0, 0] = np.nan
    trained = method.train_from(weights, views, shapes, EDGES, 0)
    return method.calibrate(trained, ONCE[0], others, edge_points(their_shapes), EDGES, 0)


def test_tuning_to_other_points_beats_training_from_nothing(tuned, unseen):
    views, shapes = kites(8, seed=3)
    plain, wanted = cascade(200, [96]), edge_points(unseen[1])
    from_nothing = plain.predictor(plain.train(views, edge_points(shapes), EDGES, 0), EDGES)
    fits = [any_cascade(tuned).fit(view, ONCE, trace=True)[0] for view in unseen[0]]
    error = distances(fits, wanted).mean()
    others = distances([from_nothing.fit(view, ONCE)[0] for view in unseen[0]], wanted).mean()
    assert error < min(2.2, 0.7 * others)
    assert 0.4 < np.mean([fit.expected_errors for fit in fits]) / error < 2.5
    assert len(fits[0].trace) == fits[0].iterations + 1 == 5
    np.testing.assert_allclose(fits[0].trace[-1], fits[0].points)


def test_a_tuned_cascade_follows_from_a_shape_and_knows_clutter(tuned, unseen):
    predictor, wanted = any_cascade(tuned), edge_points(unseen[1])
    elsewhere = (0.0, 0.0, 20.0, 20.0)
    views = [
        ImageView(v.grey(), elsewhere, start=s + 2) for v, s in zip(unseen[0], wanted, strict=True)
    ]
    assert distances([predictor.fit(view, ONCE)[0] for view in views], wanted).mean() < 2.5
    wall = ImageView(np.full((200, 200), 90, np.uint8), unseen[0][0].box)
    assert predictor.fit(wall, ONCE)[0].score < 0.5


def test_a_tuned_cascade_can_be_tuned_again(tuned, unseen):
    views, shapes = kites(8, seed=5)
    method, offset = cascade(60, [96], "cascade-tuned"), np.array([4, 0])
    again = method.train_from(tuned, views, edge_points(shapes) + offset, EDGES, 0)
    fits = [method.predictor(again, EDGES).fit(view, ONCE)[0] for view in unseen[0]]
    assert distances(fits, edge_points(unseen[1]) + offset).mean() < 2.7


def test_the_share_of_a_move_is_the_one_that_was_planted():
    random = np.random.default_rng(0)
    moves, noise = as_complex(random.normal(size=(2, 50, 9, 2)))
    wanted = 0.7 * moves + 0.2 * noise
    wanted[0, :3] = np.nan
    assert best_share(moves, wanted) == pytest.approx(0.7)
