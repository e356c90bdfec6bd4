"""Histograms of LBP labels, along a normal or in a square, and their χ² distance (Marcel eq. 5).

Histograms are counts. Each region has `BINS` of them: the 59 labels, padded to vectorise.
"""

import numpy as np

from asmpipe.arrays import Array
from asmpipe.jit import kernel
from asmpipe.methods.active.candidates import candidate, nearest_pixel

BINS = 64


@kernel
def chi_square(counts: Array, mean: Array) -> np.float32:
    total = np.float32(0)
    for k in range(len(mean)):
        count = np.float32(counts[k])
        total += (count - mean[k]) ** 2 / (count + mean[k] + np.float32(1e-12))
    return total


@kernel
def _sample_normal(labels: Array, points: Array, normals: Array, i: int, line: Array) -> None:
    """Fill `line` with the nearest labels, a pixel apart. Labels cannot be interpolated."""
    for k in range(len(line)):
        at_x, at_y = candidate(points, normals, i, 0, k, len(line) // 2, False)
        x, y = nearest_pixel(at_x, at_y, 0, len(labels) - 1)
        line[k] = labels[y, x]


@kernel
def profile_histograms(labels: Array, points: Array, normals: Array, half: int) -> Array:
    counts, line = np.zeros((len(points), BINS), np.int32), np.empty(2 * half + 1, np.uint8)
    for i in range(len(points)):
        _sample_normal(labels, points, normals, i, line)
        for label in line:
            counts[i, label] += 1
    return counts


@kernel
def profile_costs(
    labels: Array, points: Array, normals: Array, half: int, reach: int, means: Array
) -> Array:
    """χ² at each candidate. A step along the normal changes two bins, so two terms are updated."""
    costs = np.empty((len(points), 2 * reach + 1), np.float32)
    counts, line = np.empty(BINS, np.int32), np.empty(2 * (half + reach) + 1, np.uint8)
    for i in range(len(points)):
        _sample_normal(labels, points, normals, i, line)
        counts[:] = 0
        for k in range(2 * half + 1):
            counts[line[k]] += 1
        costs[i, 0] = cost = chi_square(counts, means[i])
        for k in range(2 * reach):
            leaving, entering = line[k], line[k + 2 * half + 1]
            if leaving != entering:
                cost += _recount(counts, means[i], leaving, -1)
                cost += _recount(counts, means[i], entering, 1)
            costs[i, k + 1] = cost
    return costs


@kernel
def _recount(counts: Array, mean: Array, label: int, change: int) -> float:
    """Change one count, and return the change in χ²."""
    before, expected = counts[label], mean[label] + 1e-12
    counts[label] = after = before + change
    old = (before - expected) ** 2 / (before + expected)
    return (after - expected) ** 2 / (after + expected) - old


@kernel
def square_histograms(planes: Array, queries: Array, half: int, regions: int) -> Array:
    """(Q, regions × BINS), summed over the planes. `regions` is 1, or 4 for the quadrants."""
    counts = np.zeros((len(queries), regions * BINS), np.int32)
    for q in range(len(queries)):
        _count_square(counts[q], planes, queries[q, 1], queries[q, 2], half)
    return counts


@kernel
def square_costs(
    planes: Array, queries: Array, half: int, means: Array, counts: Array, places: Array
) -> Array:
    """χ² at each query of landmark, x and y.

    `counts` keeps each landmark's last histogram and `places` where that was. Sliding it by a
    pixel reads a sixth of the square.
    """
    costs = np.empty(len(queries), np.float32)
    for q in range(len(queries)):
        i, x, y = queries[q, 0], queries[q, 1], queries[q, 2]
        histogram, at_x, at_y = counts[i], places[i, 0], places[i, 1]
        if 2 * (abs(x - at_x) + abs(y - at_y)) > half:
            histogram[:] = 0
            _count_square(histogram, planes, x, y, half)
        else:
            _slide_square(histogram, planes, at_x, at_y, x, half, True)
            _slide_square(histogram, planes, at_y, x, y, half, False)
        places[i, 0], places[i, 1] = x, y
        costs[q] = chi_square(histogram, means[i])
    return costs


@kernel
def _count_square(counts: Array, planes: Array, x: int, y: int, half: int) -> None:
    """The landmark's own row and column belong to the lower and the right quadrants."""
    step = BINS if len(counts) > BINS else 0
    for plane in range(len(planes)):
        for row in range(y - half, y + half + 1):
            left = 2 * step if row >= y else 0
            for k in range(half):
                counts[np.uint32(left + planes[plane, np.uint32(row), np.uint32(x - 1 - k)])] += 1
                label = planes[plane, np.uint32(row), np.uint32(x + 1 + k)]
                counts[np.uint32(left + step + label)] += 1
            counts[left + step + planes[plane, row, x]] += 1


@kernel
def _slide_square(
    counts: Array, planes: Array, start: int, across: int, end: int, half: int, sideways: bool
) -> None:
    """Move a square's centre from `start` to `end` along one axis, at `across` on the other."""
    flat, side = planes.reshape(planes.size), planes.shape[2]
    step = BINS if len(counts) > BINS else 0
    along_pixels, across_pixels = (1, side) if sideways else (side, 1)
    along_bins, across_bins = (step, 2 * step) if sideways else (2 * step, step)
    sign = 1 if end > start else -1
    for at in range(min(start, end), max(start, end)):
        for plane in range(len(planes)):
            for k in range(-half, half + 1):
                pixel = plane * side * side + at * along_pixels + (across + k) * across_pixels
                first = across_bins if k >= 0 else 0
                second = first + along_bins
                counts[np.uint32(first + flat[np.uint32(pixel - half * along_pixels)])] -= sign
                ahead = flat[np.uint32(pixel + (half + 1) * along_pixels)]
                counts[np.uint32(second + ahead)] += sign
                if step:
                    crossing = flat[np.uint32(pixel)]
                    counts[np.uint32(first + crossing)] += sign
                    counts[np.uint32(second + crossing)] -= sign
