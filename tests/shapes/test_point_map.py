import numpy as np
import pytest

from asmpipe.arrays import as_complex
from asmpipe.shapes.point_map import PointMap

RING = np.exp(2j * np.pi * np.arange(12) / 12)


def shapes(count, seed, spread=0.08):
    """Deformed rings, each at a pose of its own, and some noise of their size."""
    random = np.random.default_rng(seed)
    deformations, noise = as_complex(random.normal(size=(2, count, len(RING), 2)))
    turns, shifts = as_complex(random.normal(size=(2, count, 1, 2)))
    turns = 50 * np.exp(0.3 * turns)
    return (RING + spread * deformations) * turns + 200 * shifts, noise * turns


@pytest.mark.parametrize("seed", range(3))
def test_a_known_linear_map_is_recovered_at_any_pose(seed):
    weights = np.random.default_rng(seed).dirichlet(np.full(len(RING), 0.3), 5).T
    sources, unseen = shapes(300, seed)[0], shapes(10, seed + 10)[0]
    learned = PointMap.learn(sources, sources @ weights, RING)
    stored = PointMap.from_arrays(learned.arrays())
    np.testing.assert_allclose(list(map(stored, unseen)), unseen @ weights, atol=0.15)


def test_noisy_labels_in_the_same_scheme_leave_the_points_alone():
    (sources, noise), unseen = shapes(20, 0), shapes(10, 1)[0]
    learned = PointMap.learn(sources, sources + 0.04 * noise, RING)
    assert np.abs(list(map(learned, unseen)) - unseen).mean() < 0.25


def test_a_labellers_habit_is_learned_in_the_same_scheme():
    def habit(shape):
        return shape + 0.04 * (shape - shape.mean(axis=-1, keepdims=True))

    (sources, noise), unseen = shapes(30, 0), shapes(10, 1)[0]
    learned = PointMap.learn(sources, habit(sources) + 0.02 * noise, RING)
    assert np.abs(list(map(learned, unseen)) - habit(unseen)).mean() < 0.8  # the habit is 2 px


def test_two_points_are_enough():
    sources = shapes(6, 0, spread=0)[0]
    learned = PointMap.learn(sources[:, [0, 6]].copy(), sources, RING[[0, 6]])
    np.testing.assert_allclose(learned(3j * RING[[0, 6]] + 1), 3j * RING + 1, atol=1e-3)
