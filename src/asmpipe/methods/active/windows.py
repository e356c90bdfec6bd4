"""2-D profiles (Le and Vo 2.1): square windows of a gradient image, and linear maps of them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from asmpipe.arrays import Array
from asmpipe.jit import kernel
from asmpipe.methods.active.candidates import PixelCosts, pixel_queries
from asmpipe.methods.active.vectors import BYTES, add, add_product, first, fold, load, store, zeros

FLAT = 1e-3  # keeps a flat window's normalisation finite
LANES = BYTES // 4  # of a vector of float32
Four = tuple[Any, Any, Any, Any]


@dataclass(frozen=True)
class Windows:
    """The profiles of one float32 image. With `normalise`, each is divided by its mean (eq. 5)."""

    image: Array
    side: int
    normalise: bool

    def at(self, points: Array) -> Array:
        """(n, ..., 2) points to (n, ..., side²) profiles."""
        half = self.side // 2
        _, x, y = pixel_queries(points, len(self.image), half).T - half
        windows = sliding_window_view(self.image, (self.side, self.side))[y, x]
        profiles = windows.reshape(*points.shape[:-1], -1)
        if self.normalise:
            profiles /= profiles.mean(axis=-1, keepdims=True) + FLAT
        return profiles

    def respond(self, queries: Array, filters: Array, biases: Array) -> tuple[Array, Array]:
        """filters · g + biases, as (Q, k), and g · g, for each query's profile g.

        `filters` is (n, k, side²) and `biases` (n, k).
        """
        image = np.ascontiguousarray(self.image, np.float32)
        filters = np.ascontiguousarray(filters, np.float32)
        return _respond(image, queries, filters, biases, self.side, self.normalise)

    def gate(self, normals: Array, biases: Array) -> Callable[[Array], tuple[Array, Array]]:
        """From queries, to the rows of those with normal · g + bias > 0, and to those queries.

        `normals` is (n, 1, side²) and `biases` (n, 1).
        """
        if self.normalise:
            # Multiplied through by the window's mean, the test is linear in its pixels.
            normals, biases = normals + biases[..., None] / self.side**2, biases * FLAT
        image, taps = (np.ascontiguousarray(each, np.float32) for each in (self.image, normals))
        return lambda queries: _gate(image, queries, taps, biases, self.side)

    def costs(self, score: Callable[[Array], Array], landmarks: int) -> PixelCosts:
        return PixelCosts(score, landmarks, len(self.image), self.side // 2, square=True)


@kernel
def _respond(
    image: Array, queries: Array, filters: Array, biases: Array, side: int, normalise: bool
) -> tuple[Array, Array]:
    """Takes up to four successive queries of a landmark at a time, which share their filters."""
    count, length, width = filters.shape[1], side * side, image.shape[1]
    responses = np.empty((len(queries), count), np.float32)
    energies = np.empty(len(queries), np.float32)
    pixels, corners = _corners(image, queries, side)
    every_tap, grouped = filters.reshape(filters.size), count - count % 4
    products, moments = np.empty((count, 4), np.float32), np.empty((4, 4), np.float32)
    packed = _aligned(4 * side * (side + LANES))
    start = 0
    while start < len(queries):
        i, end = queries[start, 0], _end_of_landmark(queries, start)
        taps = _with_room(every_tap[i * count * length :], count * length)
        for q in range(start, end, 4):
            four = _four_from(corners, q, end)
            if grouped:
                _pack(pixels, four, width, side, packed)
            for f in range(0, grouped, 4):
                store(products, 4 * f, _four_filters(packed, side, taps, f * length))
            # At least once, for the moments.
            for f in range(min(grouped, count - 1), count):
                store(moments, 0, _moments_and_filter(pixels, four, width, side, taps, f * length))
                for k in range(4):
                    products[f, k] = moments[2, k]
            for k in range(min(4, end - q)):
                scale = np.float32(1 / (moments[0, k] / length + FLAT) if normalise else 1)
                energies[np.uint64(q + k)] = moments[1, k] * scale * scale
                for f in range(count):
                    responses[np.uint64(q + k), f] = products[f, k] * scale + biases[i, f]
        start = end
    return responses, energies


@kernel
def _gate(
    image: Array, queries: Array, normals: Array, biases: Array, side: int
) -> tuple[Array, Array]:
    pixels, corners = _corners(image, queries, side)
    taps = _with_room(normals.reshape(normals.size), normals.size)
    rows, products = np.empty(len(queries), np.int64), np.empty(LANES, np.float32)
    start = count = 0
    while start < len(queries):
        i, end = queries[start, 0], _end_of_landmark(queries, start)
        for q in range(start, end, 4):
            four = _four_from(corners, q, end)
            store(products, 0, _one_filter(pixels, four, image.shape[1], side, taps, i * side**2))
            for k in range(min(4, end - q)):
                rows[np.uint64(count)] = q + k
                count += products[k] + biases[i, 0] > 0
        start = end
    passed = np.empty((count, 3), np.int64)
    for k in range(count):
        for column in range(3):
            passed[k, column] = queries[np.uint64(rows[k]), column]
    return rows[:count], passed


@kernel
def _corners(image: Array, queries: Array, side: int) -> tuple[Array, Array]:
    """The flat image, and where in it each query's window starts."""
    half, width = side // 2, image.shape[1]
    corners, last = np.empty(len(queries), np.int64), 0
    for q in range(len(queries)):
        corners[q] = (queries[q, 2] - half) * width + queries[q, 1] - half
        last = max(last, corners[q])
    return _with_room(image.reshape(image.size), last + (side - 1) * width + side), corners


@kernel
def _end_of_landmark(queries: Array, start: int) -> int:
    end = start + 1
    while end < len(queries) and queries[end, 0] == queries[start, 0]:
        end += 1
    return end


@kernel
def _four_from(corners: Array, q: int, end: int) -> Four:
    """The last one before `end` repeats."""
    last = min(q + 3, end - 1)
    return corners[q], corners[min(q + 1, last)], corners[min(q + 2, last)], corners[last]


@kernel
def _with_room(values: Array, used: int) -> Array:
    """`values`, or a longer copy if a vector that starts in the first `used` could overrun."""
    if used + LANES > len(values):
        longer = np.zeros(used + LANES, np.float32)
        for k in range(used):
            longer[k] = values[k]
        values = longer
    return values


@kernel
def _aligned(size: int) -> Array:
    """Room for `size` floats, from the start of a cache line."""
    room = np.empty(size + LANES, np.float32)
    return room[(BYTES - np.int64(room.ctypes.data) % BYTES) // 4 :]


@kernel
def _pack(pixels: Array, corners: Four, width: int, side: int, packed: Array) -> None:
    """Copy four windows' rows to whole cache lines, which load in half the time."""
    place = 0
    for column in range(0, side, LANES):
        for row in range(side):
            for values in _rows(pixels, corners, row * width + column, side - column):
                store(packed, place, values)
                place += LANES


@kernel
def _four_filters(packed: Array, side: int, taps: Array, at: int) -> Any:
    """The products of four packed windows with each of the four filters from `taps[at]` on."""
    a = b = c = d = (zeros(packed), zeros(packed), zeros(packed), zeros(packed))
    for column in range(0, side, LANES):
        for row in range(side):
            place = 4 * (column * side + row * LANES)
            values = _rows(packed, (0, LANES, 2 * LANES, 3 * LANES), place, LANES)
            tap = at + row * side + column
            a = _add_products(a, values, load(taps, tap))
            b = _add_products(b, values, load(taps, tap + side * side))
            c = _add_products(c, values, load(taps, tap + 2 * side * side))
            d = _add_products(d, values, load(taps, tap + 3 * side * side))
    return _fold_four((_fold_four(a), _fold_four(b), _fold_four(c), _fold_four(d)))


@kernel
def _one_filter(pixels: Array, corners: Four, width: int, side: int, taps: Array, at: int) -> Any:
    """In its first lanes, the products of four windows with the filter at `at`."""
    none = zeros(pixels)
    values = products = none, none, none, none
    # Windows that are each a pixel below the last share all but one row, and loads are the limit.
    stacked = corners[1] - corners[0] == corners[2] - corners[1] == corners[3] - corners[2] == width
    for column in range(0, side, LANES):
        for row in range(side):
            offset = row * width + column
            if stacked and row:
                values = values[1], values[2], values[3], load(pixels, corners[3] + offset)
            else:
                values = _rows(pixels, corners, offset, LANES)
            weights = first(load(taps, at + row * side + column), side - column)
            products = _add_products(products, values, weights)
    return _fold_four((_fold_four(products), none, none, none))


@kernel
def _moments_and_filter(
    pixels: Array, corners: Four, width: int, side: int, taps: Array, at: int
) -> Any:
    """Four windows' sums, their sums of squares, and their products with the filter at `at`."""
    sums = squares = products = (zeros(pixels), zeros(pixels), zeros(pixels), zeros(pixels))
    for column in range(0, side, LANES):
        for row in range(side):
            a, b, c, d = _rows(pixels, corners, row * width + column, side - column)
            sums = add(sums[0], a), add(sums[1], b), add(sums[2], c), add(sums[3], d)
            squares = (
                add_product(squares[0], a, a),
                add_product(squares[1], b, b),
                add_product(squares[2], c, c),
                add_product(squares[3], d, d),
            )
            products = _add_products(products, (a, b, c, d), load(taps, at + row * side + column))
    return _fold_four((_fold_four(sums), _fold_four(squares), _fold_four(products), zeros(pixels)))


@kernel
def _rows(pixels: Array, corners: Four, offset: int, count: int) -> Four:
    return (
        first(load(pixels, corners[0] + offset), count),
        first(load(pixels, corners[1] + offset), count),
        first(load(pixels, corners[2] + offset), count),
        first(load(pixels, corners[3] + offset), count),
    )


@kernel
def _add_products(sums: Four, values: Four, taps: Any) -> Four:
    return (
        add_product(sums[0], values[0], taps),
        add_product(sums[1], values[1], taps),
        add_product(sums[2], values[2], taps),
        add_product(sums[3], values[3], taps),
    )


@kernel
def _fold_four(vectors: Four) -> Any:
    """Each vector in a quarter of the lanes. Folded twice, sixteen vectors give their totals."""
    return fold(fold(vectors[0], vectors[1]), fold(vectors[2], vectors[3]))
