"""The vector kernels against plain numpy, at sizes and places that the methods' tests leave out."""

import numpy as np
import pytest
from methods.definitions import histogram, window

from asmpipe.methods.active.histograms import square_costs, square_histograms
from asmpipe.methods.active.windows import Windows


@pytest.mark.parametrize("normalise", [False, True])
@pytest.mark.parametrize(("side", "count"), [(3, 1), (15, 32), (15, 7), (17, 4), (25, 5)])
def test_responses_and_the_gate_follow_from_the_filters_times_each_window(side, count, normalise):
    rng, half = np.random.default_rng(side), side // 2
    image = rng.random((40, 40), np.float32)
    filters = rng.normal(size=(3, count, side**2)).astype(np.float32)
    biases = rng.normal(size=(3, count)).astype(np.float32)
    landmarks = np.repeat([2, 0, 1, 0, 2], [1, 2, 3, 4, 9])
    queries = np.column_stack([landmarks, rng.integers(half, 40 - half, (19, 2))])
    queries[0, 1:], queries[-1, 1:] = half, 39 - half
    queries[10:14, 1], queries[10:14, 2] = 20, [18, 19, 20, 21]  # a column of candidates
    profiles = np.array([window(image, query[1:], half).ravel() for query in queries], float)
    if normalise:
        profiles /= profiles.mean(axis=1, keepdims=True) + 1e-3
    responses, energies = Windows(image, side, normalise).respond(queries, filters, biases)
    expected = np.einsum("qft,qt->qf", filters[landmarks], profiles) + biases[landmarks]
    np.testing.assert_allclose(responses, expected, atol=1e-4)
    np.testing.assert_allclose(energies, (profiles**2).sum(axis=1), rtol=1e-5)

    rows, passed = Windows(image, side, normalise).gate(filters[:, :1], biases[:, :1])(queries)
    assert 0 < len(rows) < len(queries)
    assert rows.tolist() == np.flatnonzero(expected[:, 0] > 0).tolist()
    assert passed.tolist() == queries[rows].tolist()


@pytest.mark.parametrize("regions", [1, 4])
@pytest.mark.parametrize(("half", "labels"), [(1, 59), (7, 59), (20, 59), (20, 1)])
def test_a_square_that_slides_counts_what_it_covers(half, labels, regions):
    """One label in the largest square of six planes fills a count as far as it can go."""
    rng = np.random.default_rng(half)
    planes = rng.integers(0, labels, (6, 70, 70), np.uint8)
    walk = (35 + rng.integers(-3, 4, (60, 2)).cumsum(axis=0)).clip(half, 69 - half)
    queries = np.column_stack([np.arange(60) // 5 % 2, walk])
    halves = (slice(0, half), slice(half, None)) if regions == 4 else (slice(None),)
    squares = (window(planes, point, half) for point in walk)
    expected = np.array([histogram([s[:, y, x] for y in halves for x in halves]) for s in squares])
    np.testing.assert_array_equal(square_histograms(planes, queries, half, regions), expected)

    means = rng.uniform(1, 9, (2, 64 * regions)).astype(np.float32)
    kept = np.empty(means.shape, np.int32), np.full((2, 2), -half)
    own = means[queries[:, 0]]
    chi_square = ((expected - own) ** 2 / (expected + own)).sum(axis=1)
    np.testing.assert_allclose(square_costs(planes, queries, half, means, *kept), chi_square, 1e-5)
