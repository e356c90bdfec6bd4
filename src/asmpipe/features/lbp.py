"""Local binary patterns (Marcel 2.2). The `lbp` feature is uniform LBP(8,2).

Bit p compares the neighbour at p × 45°, anticlockwise from the right, with the centre.
The image's edge repeats beyond it.
"""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np

from asmpipe.arrays import Array
from asmpipe.features.padding import padded, shifted, unpadded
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
    return unpadded(_compare(_widened(image, 1), 1, 1, *_diagonal_neighbour(1.0)), 1)


def circular_lbp(image: Array, radius: int) -> Array:
    """LBP(8,R), with the diagonal neighbours interpolated bilinearly."""
    return unpadded(_circular(_widened(image, radius), radius, radius), radius)


def uniform_lbp(image: Array, radius: int) -> Array:
    return uniform_planes([image], [radius])[0]


def uniform_planes(images: Sequence[Array], radii: Sequence[int]) -> Array:
    """`uniform_lbp` of each image at each radius, as (images × radii, h, w)."""
    margin, planes = max(radii), np.empty((len(images), len(radii), *images[0].shape), np.uint8)
    for image, its_planes in zip(images, planes, strict=True):
        wide = _widened(image, margin)
        for radius, plane in zip(radii, its_planes, strict=True):
            plane[:] = _label(_circular(wide, margin, radius))[margin:-margin, margin:-margin]
    return planes.reshape(-1, *images[0].shape)


def _widened(image: Array, margin: int) -> Array:
    return padded(image, margin).astype(np.int16, copy=False)


def _circular(wide: Array, margin: int, radius: int) -> Array:
    return _compare(wide, margin, radius, *_diagonal_neighbour(radius / math.sqrt(2)))


@cache
def _diagonal_neighbour(distance: float) -> tuple[int, Array]:
    """The nearest of the four pixels around it, and the weights of the near, mixed and far ones."""
    near = math.ceil(distance) - 1
    far = distance - near
    # Whole-number weights make ties exact, so flat areas get one code on every processor.
    weights = [round(w * 2**20) for w in ((1 - far) ** 2, far * (1 - far), far**2)]
    return near, np.array(weights, np.int32)


@kernel
def _compare(image: Array, margin: int, radius: int, near: int, weights: Array) -> Array:
    result = np.empty(image.shape, np.uint8)
    codes, centre = shifted(result, margin, 0, 0), shifted(image, margin, 0, 0)
    right, up = shifted(image, margin, radius, 0), shifted(image, margin, 0, -radius)
    left, down = shifted(image, margin, -radius, 0), shifted(image, margin, 0, radius)
    for k in range(len(codes)):
        c = centre[k]
        codes[k] = (right[k] >= c) | (up[k] >= c) << 2 | (left[k] >= c) << 4 | (down[k] >= c) << 6
    w_near, w_mixed, w_far = weights[0], weights[1], weights[2]
    for bit in range(1, 8, 2):
        dx, dy = (1 if bit == 1 or bit == 7 else -1), (-1 if bit < 4 else 1)
        x, y, mask = dx * near, dy * near, np.uint8(1 << bit)
        inner, beside = shifted(image, margin, x, y), shifted(image, margin, x + dx, y)
        above, outer = shifted(image, margin, x, y + dy), shifted(image, margin, x + dx, y + dy)
        for k in range(len(codes)):
            c = centre[k]
            excess = (
                w_near * np.int16(inner[k] - c)
                + w_mixed * np.int16(beside[k] + above[k] - 2 * c)
                + w_far * np.int16(outer[k] - c)
            )
            codes[k] |= mask if np.int32(excess) >= 0 else np.uint8(0)
    return result


@kernel
def _label(codes: Array) -> Array:
    """`UNIFORM_LABELS[codes]`, in place and by arithmetic, since a look-up does not vectorise.

    A uniform code under 128 is one run of ones. It follows the n(n − 1)/2 runs that end below its
    top bit n, and the shorter runs that end there. Codes from 128 on mirror their complements.
    """
    flat = codes.reshape(codes.size)
    for k in range(len(flat)):
        mirrored = flat[k] >= 128
        run = np.uint8(~flat[k] if mirrored else flat[k])
        rank = np.uint8(0)
        for bit in range(7):
            rank = np.uint8(rank + (run >> bit & 1) + (bit if run >= 1 << bit else 0))
        uniform = np.uint8((run | np.uint8(run - 1)) + 1) & run == 0
        flat[k] = (LABELS - 2 - rank if mirrored else rank) if uniform else LABELS - 1
    return codes
