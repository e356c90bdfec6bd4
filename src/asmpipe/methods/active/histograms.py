"""Histograms of LBP labels, along a normal or in a square, and their χ² distance (Marcel eq. 5).

Histograms are counts. Each region has `BINS` of them: the 59 labels, padded to vectorise.
Half a line of a square is counted in bytes, so (half + 1) × planes must be under 256.
"""

import numpy as np

from asmpipe.arrays import Array
from asmpipe.jit import kernel
from asmpipe.methods.active.candidates import candidate, nearest_pixel
from asmpipe.methods.active.vectors import BYTES, add_to, tally, zeros

BINS = BYTES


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
    labels, side = planes.reshape(planes.size), planes.shape[2]
    row = _line(planes, half, 1)
    for q in range(len(queries)):
        _count_square(counts[q], labels, row, queries[q, 2] * side + queries[q, 1], side, half)
    return counts


@kernel
def square_costs(
    planes: Array, queries: Array, half: int, means: Array, counts: Array, places: Array
) -> Array:
    """χ² at each query of landmark, x and y.

    `counts` keeps each landmark's last histogram and `places` where that was. Sliding it by a
    pixel reads an eighth of the square.
    """
    costs = np.empty(len(queries), np.float32)
    labels, side = planes.reshape(planes.size), planes.shape[2]
    row, column = _line(planes, half, 1), _line(planes, half, side)
    for q in _nearest_end_first(queries, places):
        i, x, y = queries[q, 0], queries[q, 1], queries[q, 2]
        histogram, at_x, at_y = counts[i], places[i, 0], places[i, 1]
        if 2 * (abs(x - at_x) + abs(y - at_y)) > half:
            histogram[:] = 0
            _count_square(histogram, labels, row, y * side + x, side, half)
        else:
            _slide_square(histogram, labels, column, at_y * side + at_x, 1, x - at_x, half)
            _slide_square(histogram, labels, row, at_y * side + x, side, y - at_y, half)
        places[i, 0], places[i, 1] = x, y
        costs[q] = chi_square(histogram, means[i])
    return costs


@kernel
def _nearest_end_first(queries: Array, places: Array) -> Array:
    """An order that takes each landmark's line of queries from the end nearer to its place."""
    order, start = np.empty(len(queries), np.int64), 0
    while start < len(queries):
        i, last = queries[start, 0], start
        while last + 1 < len(queries) and queries[last + 1, 0] == i:
            last += 1
        further = 0
        for axis in range(2):
            at = places[i, axis]
            further += abs(queries[start, 1 + axis] - at) - abs(queries[last, 1 + axis] - at)
        for q in range(start, last + 1):
            order[q] = start + last - q if further > 0 else q
        start = last + 1
    return order


@kernel
def _line(planes: Array, half: int, step: int) -> Array:
    """Flat offsets of the pixels from −half to half steps away, each in all planes in turn."""
    offsets = np.empty((2 * half + 1, len(planes)), np.int64)
    for k in range(2 * half + 1):
        for plane in range(len(planes)):
            offsets[k, plane] = (k - half) * step + plane * planes.shape[1] * planes.shape[2]
    return offsets.reshape(offsets.size)


@kernel
def _count_square(
    counts: Array, labels: Array, row: Array, centre: int, side: int, half: int
) -> None:
    """The landmark's own row and column belong to the lower and the right quadrants."""
    step, middle = BINS if len(counts) > BINS else 0, half * len(row) // (2 * half + 1)
    for right in range(2):
        start, end = (middle, len(row)) if right else (0, middle)
        for down in range(half + 1):
            above = below = zeros(labels)
            for k in range(start, end):
                pixel = centre + row[np.uint64(k)]
                above = tally(above, labels[np.uint64(pixel - down * side)])
                below = tally(below, labels[np.uint64(pixel + down * side)])
            if down:
                add_to(counts, right * step, above, 1)
            add_to(counts, (2 + right) * step, below, 1)


@kernel
def _slide_square(
    counts: Array, labels: Array, line: Array, centre: int, along: int, steps: int, half: int
) -> None:
    """Move a square by `steps` of `along` in the flat labels, at right angles to `line`."""
    step, middle = BINS if len(counts) > BINS else 0, half * len(line) // (2 * half + 1)
    along_bins, across_bins = (step, 2 * step) if along == 1 else (2 * step, step)
    sign = 1 if steps > 0 else -1
    for at in range(min(steps, 0), max(steps, 0)):
        for later in range(2):
            start, end = (middle, len(line)) if later else (0, middle)
            leaving = crossing = entering = zeros(labels)
            for k in range(start, end):
                pixel = centre + at * along + line[np.uint64(k)]
                leaving = tally(leaving, labels[np.uint64(pixel - half * along)])
                crossing = tally(crossing, labels[np.uint64(pixel)])
                entering = tally(entering, labels[np.uint64(pixel + (half + 1) * along)])
            behind, ahead = later * across_bins, later * across_bins + along_bins
            add_to(counts, behind, leaving, -sign)
            add_to(counts, ahead, entering, sign)
            if step:
                add_to(counts, behind, crossing, sign)
                add_to(counts, ahead, crossing, -sign)
