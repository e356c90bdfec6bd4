"""Geometry of (..., 4) boxes: x, y, width, height, where (x, y) is the top left pixel inside."""

import numpy as np

from asmpipe.arrays import Array


def intersection(a: Array, b: Array) -> Array:
    """(m, k): the area that each of (m, 4) boxes shares with each of (k, 4)."""
    a, b = a[:, None], b[None]
    ends = np.minimum(a[..., :2] + a[..., 2:], b[..., :2] + b[..., 2:])
    return np.maximum(ends - np.maximum(a[..., :2], b[..., :2]), 0).prod(axis=-1)


def overlap(a: Array, b: Array) -> Array:
    """(m, k): the intersection over the union of each of (m, 4) boxes with each of (k, 4)."""
    shared = intersection(a, b)
    return shared / (a[:, 2:].prod(axis=1)[:, None] + b[:, 2:].prod(axis=1) - shared)
