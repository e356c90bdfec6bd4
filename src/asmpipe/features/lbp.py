"""Local binary patterns (Marcel 2.2). The `lbp` feature is uniform LBP(8,2).

Bit p compares the neighbour at p × 45°, anticlockwise from the right, with the centre.
The image's edge repeats beyond it.
"""

import math

import cv2
import numpy as np

from asmpipe.arrays import Array
from asmpipe.jit import kernel

LABELS = 59


def _uniform_labels() -> Array:
    """Code to label: the 58 codes with at most two transitions in order, then all the rest."""
    codes = np.arange(256)
    uniform = np.bitwise_count(codes ^ (codes >> 1 | (codes & 1) << 7)) <= 2
    return np.where(uniform, np.cumsum(uniform) - 1, LABELS - 1).astype(np.uint8)


UNIFORM_LABELS = _uniform_labels()


def compute(grey: Array) -> Array:
    return uniform_lbp(grey, 2)[None]


def lbp_3x3(image: Array) -> Array:
    """Ojala's original 8-bit code (eq. 3) of an integer image with values below 2,048."""
    return _codes(image, 1, 1.0)


def circular_lbp(image: Array, radius: int) -> Array:
    """LBP(8,R), with the diagonal neighbours interpolated bilinearly."""
    return _codes(image, radius, radius / math.sqrt(2))


def uniform_lbp(image: Array, radius: int) -> Array:
    return cv2.LUT(circular_lbp(image, radius), UNIFORM_LABELS)


def _codes(image: Array, radius: int, diagonal: float) -> Array:
    near = math.ceil(diagonal) - 1
    far = diagonal - near
    # Whole-number weights make ties exact, so flat areas get one code on every processor.
    weights = [round(w * 2**20) for w in ((1 - far) ** 2, far * (1 - far), far**2)]
    padded = cv2.copyMakeBorder(image, radius, radius, radius, radius, cv2.BORDER_REPLICATE)
    return _compare(padded.astype(np.int16, copy=False), radius, near, np.array(weights, np.int32))


@kernel
def _compare(padded: Array, radius: int, near: int, weights: Array) -> Array:
    height, width = padded.shape[0] - 2 * radius, padded.shape[1] - 2 * radius
    codes = np.zeros((height, width), np.uint8)
    w_near, w_mixed, w_far = weights[0], weights[1], weights[2]
    for y in range(radius, height + radius):
        row, centre = codes[y - radius], padded[y, radius:]
        right, up = padded[y, 2 * radius :], padded[y - radius, radius:]
        left, down = padded[y], padded[y + radius, radius:]
        for x in range(width):
            c = centre[x]
            row[x] = (right[x] >= c) | (up[x] >= c) << 2 | (left[x] >= c) << 4 | (down[x] >= c) << 6
        for bit in range(1, 8, 2):
            dx, dy = (1 if bit == 1 or bit == 7 else -1), (-1 if bit < 4 else 1)
            x0, y0 = radius + dx * near, y + dy * near
            inner, beside = padded[y0, x0:], padded[y0, x0 + dx :]
            above, outer = padded[y0 + dy, x0:], padded[y0 + dy, x0 + dx :]
            mask = np.uint8(1 << bit)
            for x in range(width):
                c = centre[x]
                mixed = beside[x] + above[x] - 2 * c
                excess = w_near * (inner[x] - c) + w_mixed * mixed + w_far * (outer[x] - c)
                row[x] |= mask if np.int32(excess) >= 0 else np.uint8(0)
    return codes
