"""2-D profiles (Le and Vo 2.1): square windows of a gradient image, and linear maps of them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from asmpipe.arrays import Array
from asmpipe.jit import kernel
from asmpipe.methods.active.candidates import PixelCosts, pixel_queries

FLAT = 1e-3  # keeps a flat window's normalisation finite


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
        return _respond(self.image, queries, filters, biases, self.side, self.normalise)

    def costs(self, score: Callable[[Array], Array], landmarks: int) -> PixelCosts:
        return PixelCosts(score, landmarks, len(self.image), self.side // 2, square=True)


@kernel
def _respond(
    image: Array, queries: Array, filters: Array, biases: Array, side: int, normalise: bool
) -> tuple[Array, Array]:
    """Successive queries usually run down one column of the image.

    That column's rows are copied once into `strip`, where each window is a contiguous slice.
    """
    count, length, half = filters.shape[1], side * side, side // 2
    responses = np.empty((len(queries), count), np.float32)
    energies = np.empty(len(queries), np.float32)
    strip = np.empty(len(image) * side, np.float32)
    column = top = bottom = -1
    for q in range(len(queries)):
        i, x, y = queries[q, 0], queries[q, 1], queries[q, 2]
        if x != column or not top <= y - half <= bottom:
            column, top, bottom = x, y - half, y - half
        for row in range(bottom, y + half + 1):
            for k in range(side):
                strip[np.uint32(row * side + k)] = image[np.uint32(row), np.uint32(x - half + k)]
        bottom = max(bottom, y + half + 1)
        start = (y - half) * side
        total = energy = np.float32(0)
        for k in range(length):
            value = strip[np.uint64(start + k)]
            total += value
            energy += value * value
        scale = np.float32(1 / (total / length + FLAT) if normalise else 1)
        energies[q] = energy * scale * scale
        # Four filters at a time share their reads of the window.
        for f in range(0, count - 3, 4):
            a = b = c = d = np.float32(0)
            for k in range(length):
                value = strip[np.uint64(start + k)]
                a += value * filters[i, f, k]
                b += value * filters[i, f + 1, k]
                c += value * filters[i, f + 2, k]
                d += value * filters[i, f + 3, k]
            responses[q, f], responses[q, f + 1] = a, b
            responses[q, f + 2], responses[q, f + 3] = c, d
        for f in range(count - count % 4, count):
            a = np.float32(0)
            for k in range(length):
                a += strip[np.uint64(start + k)] * filters[i, f, k]
            responses[q, f] = a
        for f in range(count):
            responses[q, f] = responses[q, f] * scale + biases[i, f]
    return responses, energies
