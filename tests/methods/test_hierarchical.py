from dataclasses import replace
from functools import cache, partial

import numpy as np
import pytest
from made_up import face, mean_error, model, plan
from scipy.optimize import minimize
from scipy.stats import multivariate_normal

from asmpipe import load_model
from asmpipe.features.face_crop import to_frame, to_level
from asmpipe.features.view import ImageView
from asmpipe.methods.active.robust_fit import robust_fit
from asmpipe.methods.asm_hierarchical import separate_parts
from asmpipe.methods.base import make_method, make_search
from asmpipe.shapes.pca import ShapeModel
from asmpipe.shapes.schemes import XM2VTS68, Contour, Scheme

NAME = "asm-hierarchical"
WRONG = [3, 10, 17, 29, 40, 50, 51, 62]


@cache
def spoilt_targets():
    """A model's plain fit, a shape of that model, and its points with noise and eight blunders."""
    shapes = ShapeModel.learn(np.array([face(number)[1] for number in range(12)]), 0.95)
    fit, rng = partial(shapes.fit, limit=3.0), np.random.default_rng(0)
    true = fit(face(20)[1])
    targets = true + rng.normal(0, 0.4, true.shape)
    targets[WRONG] += rng.uniform(4, 7, (8, 2))
    return fit, true, targets


def test_known_outliers_get_low_weights_and_the_shape_is_recovered():
    fit, true, targets = spoilt_targets()
    shape, weights = robust_fit(fit, targets, wrong=0.3, area=225.0, steps=5)
    assert weights[WRONG].max() < 0.01
    assert np.delete(weights, WRONG).min() > 0.5
    assert mean_error(shape, true) < 0.25 < 0.9 < mean_error(fit(targets), true)


def test_the_steps_raise_the_likelihood_and_end_at_its_maximum():
    """For a model that can only shift, where a general optimiser finds that maximum too."""
    rng = np.random.default_rng(1)
    targets = np.vstack([rng.normal((2, -1), 1, (40, 2)), rng.uniform(-7, 7, (15, 2))])

    def shift(points):
        return np.tile(points.mean(axis=0), (len(points), 1))

    def misfit(centre, deviation):
        return -np.log(
            0.7 * multivariate_normal.pdf(targets, centre, deviation**2) + 0.3 / 196
        ).sum()

    centres = [robust_fit(shift, targets, 0.3, 196.0, steps)[0][0] for steps in (0, 2, 5, 60)]
    best = minimize(lambda x: misfit(x[:2], x[2]), [0, 0, 2]).x
    assert (np.diff([misfit(centre, best[2]) for centre in centres]) < 0).all()
    np.testing.assert_allclose(centres[-1], best[:2], atol=1e-3)


def with_search(**search):
    return replace(model(NAME), search={**model(NAME).search, **search})


def test_with_no_weights_and_no_parts_it_is_asm_svm():
    grey, _, box = face(21)
    found = with_search(em_steps=0, part_n_s=0).fit(grey, box).points
    np.testing.assert_array_equal(found, model("asm-svm").fit(grey, box).points)


def search_for(goal, start, **search):
    """The points that it finds where each landmark's cost is its distance from `goal`."""

    def level_costs(_, level):
        def costs(points, _, reach):
            steps = np.arange(-reach, reach + 1)
            candidates = np.rint(points)[:, None] + [(dx, dy) for dx in steps for dy in steps]
            return np.float32(np.linalg.norm(candidates - to_level(goal, level)[:, None], axis=2))

        return costs

    trained, box = with_search(**search), (0, 0, 240, 240)
    predictor = replace(trained.predictor, level_costs=level_costs, starts=start[None])
    cell = make_search(trained.method, trained.search)
    return to_frame(predictor.fit(ImageView(np.zeros((1, 1)), box), [cell])[0].points, box)


def test_a_part_goes_where_the_whole_face_cannot_take_it():
    start, eye = model(NAME).weights["starts"][0], list(range(27, 32))
    goal = start.copy()
    goal[eye] += (0, 5)
    whole, parts = (search_for(goal, start, part_n_s=n_s, wrong=0.0) for n_s in (0, 2))
    assert mean_error(whole[eye], goal[eye]) > 2
    assert mean_error(parts[eye], goal[eye]) < 0.5
    assert mean_error(parts, goal) < 0.5


def test_the_search_is_not_led_astray_by_landmarks_that_match_elsewhere():
    true = model(NAME).weights["starts"][0]
    goal = true.copy()
    goal[WRONG] += 30
    wide = {"n_s": 7, "shrink_window": False, "part_n_s": 0}
    plain, weighted = (search_for(goal, true + 3, em_steps=steps, **wide) for steps in (0, 5))
    assert mean_error(weighted, true) < 0.6 < 1.2 < mean_error(plain, true)


def test_it_closes_in_on_unseen_faces_and_keeps_its_points_in_a_file(tmp_path):
    model(NAME).save(tmp_path / "model.h5")
    loaded, errors = load_model(tmp_path / "model.h5"), []
    for grey, points, box in map(face, range(20, 26)):
        fit = loaded.fit(grey, box, trace=True)
        np.testing.assert_array_equal(fit.points, model(NAME).fit(grey, box).points)
        errors.append([mean_error(fit.trace[0], points), mean_error(fit.points, points)])
    start, end = np.mean(errors, axis=0)
    assert end < 0.7 * start


def test_the_eyes_and_the_brows_are_two_parts_each():
    parts = {(part[0], part[-1]) for part in separate_parts(XM2VTS68, face(0)[1])}
    assert parts == {(0, 14), (15, 20), (21, 26), (27, 31), (32, 36), (37, 67), (48, 66)}


@pytest.mark.parametrize(
    ("lines", "parts"),
    [([], 0), ([(0, 1, 2), (3,)], 0), ([(0, 1, 2, 3), (2, 3, 4, 5)], 2), ([(6, 7, 8, 9)], 0)],
    ids=["no contours", "small parts", "shared points", "a part on one spot"],
)
def test_any_scheme_will_do(lines, parts):
    scheme = Scheme("few", 10, tuple(Contour(str(line), line) for line in lines))
    views = [ImageView(face(number)[0], face(number)[2]) for number in range(6)]
    shapes = np.array([face(n)[1][[27, 29, 34, 32, 48, 54, 7, 7, 7, 7]] for n in range(6)])
    seen = shapes.copy()
    seen[0, 1] = np.nan
    planned = plan(NAME, search={"n_s": 7})
    method = make_method(NAME, planned.settings)
    predictor = method.predictor(method.train(views, seen, scheme, 0), scheme)
    (fit,) = predictor.fit(views[1], [make_search(method, planned.searches[0])])
    assert len(predictor.parts) == parts
    assert mean_error(fit.points, shapes[1]) < 2
