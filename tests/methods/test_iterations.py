"""The search alone, on costs that are the distance to a known shape."""

from dataclasses import replace

import numpy as np
import pytest

from asmpipe.features.face_crop import to_frame, to_level
from asmpipe.features.view import ImageView
from asmpipe.methods.active.search import ShapeSearch, StoppingSearch
from asmpipe.methods.active.stopping import has_converged
from asmpipe.shapes.pca import ShapeModel

ANGLES = np.linspace(0, 2 * np.pi, 12, endpoint=False)
CIRCLE = 40 * np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])
STRETCH = CIRCLE * (0.05, -0.05)  # the shape model's one mode, at one standard deviation
BOX = (10, 20, 240, 240)
SEARCH = StoppingSearch(
    L=0, n_s=4, it_max=20, q=0.95, limit=3, shrink_window=False, many_starts=False
)


def run(level_costs, starts, square, **settings):
    shapes = ShapeModel.learn(np.array([CIRCLE - STRETCH, CIRCLE + STRETCH] * 50), 0.98)
    neighbours = np.column_stack([np.roll(range(12), 1), np.roll(range(12), -1)])
    predictor = ShapeSearch(shapes, np.array(starts), neighbours, square, level_costs)
    view = ImageView(np.zeros((1, 1), np.uint8), BOX)
    return predictor.fit(view, [replace(SEARCH, **settings)], trace=True)[0]


def search_for(goal, square=False, **settings):
    """Each iteration's shape, and the level and reach at which its costs were asked for."""
    asked = []

    def level_costs(_, level):
        def costs(points, normals, reach):
            asked.append((level, reach))
            steps = np.arange(-reach, reach + 1)
            grid = np.array([(dx, dy) for dx in steps for dy in steps])
            moves = grid if square else steps[:, None] * normals[:, None]
            candidates = (np.rint(points) if square else points)[:, None] + moves
            return np.float32(np.linalg.norm(candidates - to_level(goal, level)[:, None], axis=2))

        return costs

    fit = run(level_costs, [CIRCLE], square, **settings)
    assert fit.iterations == len(asked)
    np.testing.assert_array_equal(fit.points, fit.trace[-1])
    return to_frame(np.array(fit.trace), BOX), asked


@pytest.mark.parametrize(
    ("radius", "settings", "radii"),
    [
        (54, {}, [40, 44, 48, 52, 54]),
        (55, {}, [40, 44, 48, 52, 55, 55]),
        (55, {"q": 1.0}, [40, 44, 48, 52, 55, 55]),
        (55, {"it_max": 2}, [40, 44, 48]),
        (40, {}, [40, 40]),
        (55, {"L": 1, "n_s": 3}, [40, 46, 52, None, 55]),
    ],
)
def test_a_level_ends_once_the_moves_are_at_most_half_the_reach(radius, settings, radii):
    trace, _ = search_for(CIRCLE * radius / 40, **settings)
    assert len(trace) == len(radii)
    for shape, expected in zip(trace, radii, strict=True):
        if expected:
            np.testing.assert_allclose(shape, CIRCLE * expected / 40, atol=0.01)


@pytest.mark.parametrize(("q", "iterations"), [(0.9, 1), (0.95, 5)])
def test_q_is_the_share_of_landmarks_that_must_have_settled(q, iterations):
    goal = CIRCLE.copy()
    goal[0] *= 2
    assert len(search_for(goal, q=q, it_max=5)[1]) == iterations


@pytest.mark.parametrize(("stop", "iterations"), [("candidates", 9), ("shape", 1), ("still", 2)])
def test_a_landmark_that_the_shape_cannot_follow_holds_up_only_the_candidates_rule(
    stop, iterations
):
    goal = CIRCLE.copy()
    goal[0] *= 2
    assert len(search_for(goal, stop=stop, it_max=9, limit=0)[1]) == iterations


@pytest.mark.parametrize(
    ("rule", "reach", "steps", "ends"),
    [
        ("shape", 4, [9, 2], True),
        ("shape", 4, [0, 2.1], False),
        ("shape", 5, [2.1], False),
        ("shape", 6, [2.1], True),
        ("still", 7, [0], False),
        ("still", 7, [9, 0.9, 0.9], True),
        ("still", 7, [0, 1.1, 0], False),
        ("still", 7, [0, 0, 1.1], False),
    ],
)
def test_the_rules_that_watch_the_shape(rule, reach, steps, ends):
    shapes = [CIRCLE + far * np.array([0.6, 0.8]) for far in np.cumsum([0, *steps])]
    assert has_converged(rule, 0.95, shapes, float(not ends), reach) == ends
    shapes[-1][0] += 30  # one landmark in twelve
    assert not has_converged(rule, 0.95, shapes, 1.0, reach)
    assert has_converged(rule, 0.9, shapes, 0.0, reach) == ends


@pytest.mark.parametrize(("shrink", "reaches"), [(False, [7, 7, 7]), (True, [7, 3, 1])])
def test_the_levels_run_from_coarse_to_fine(shrink, reaches):
    _, asked = search_for(CIRCLE, L=2, n_s=7, shrink_window=shrink)
    assert asked == list(zip((2, 1, 0), reaches, strict=True))


def test_a_square_search_finds_a_shift_and_a_turn():
    turned = CIRCLE @ np.array([[0.96, 0.28], [-0.28, 0.96]]) + (17, -6)
    np.testing.assert_allclose(search_for(turned, square=True, L=1)[0][-1], turned, atol=0.3)


@pytest.mark.parametrize(("limit", "reached"), [(0, 0), (2, 2), (9, 5)])
def test_the_limit_holds_the_shape(limit, reached):
    trace, _ = search_for(CIRCLE + 5 * STRETCH, square=True, limit=limit)
    width, height = np.ptp(trace[-1], axis=0)
    assert (width - height) / (width + height) / 0.05 == pytest.approx(reached, abs=0.15)


@pytest.mark.parametrize("decisive", [0, 1])
def test_of_many_starts_the_cheapest_over_all_levels_wins(decisive):
    def level_costs(_, level):
        """The same for all candidates, so nothing moves. The levels disagree on the best size."""
        slope = -10 if level == decisive else 1
        return lambda points, _, reach: np.full((12, 2 * reach + 1), slope * np.ptp(points), "f4")

    fit = run(level_costs, [CIRCLE, 1.5 * CIRCLE], square=False, L=1, many_starts=True)
    np.testing.assert_allclose(to_frame(fit.points, BOX), 1.5 * CIRCLE, atol=0.01)
