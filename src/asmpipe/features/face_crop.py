"""The face crop: a box cropped and scaled to a fixed size, at four resolutions.

Crop coordinates have their origin at the box's centre and are in pixels of level 0.
"""

import math

import numpy as np

from asmpipe.arrays import Array, Box
from asmpipe.geometry.boxes import box_centre
from asmpipe.geometry.pyramid import Octaves, by_gaussian
from asmpipe.jit import kernel, read_only

LEVELS = 4
BOX_SIDE = 240  # puts the eyes about 100 px apart, as in XM2VTS
SHAPE_REACH = 168  # how far from the centre a landmark may lie
WINDOW_REACH = 20  # pixels of each level beyond that, for windows and candidates


def level_centre(level: int) -> int:
    """The pixel of a level's square image that lies on the box's centre."""
    return (SHAPE_REACH >> level) + WINDOW_REACH


def box_placement(box: Box) -> tuple[Array, float]:
    """The box's centre in the image, and the image pixels to one pixel of level 0."""
    centre = box_centre(box)
    return np.array([centre.real, centre.imag]), max(box[2:]) / BOX_SIDE


def to_frame(points: Array, box: Box) -> Array:
    centre, step = box_placement(box)
    return (points - centre) / step


def to_image(points: Array, box: Box) -> Array:
    centre, step = box_placement(box)
    return points * step + centre


def to_level(points: Array, level: int) -> Array:
    return points / 2**level + level_centre(level)


def from_level(points: Array, level: int) -> Array:
    return (points - level_centre(level)) * 2**level


class Pyramid:
    """The crop's levels, each made when asked for. The image's edge repeats beyond it."""

    def __init__(self, grey: Array, box: Box) -> None:
        centre, self._step = box_placement(box)
        reach = (level_centre(LEVELS - 1) + 3) * 2 ** (LEVELS - 1) * self._step
        last = np.array(grey.shape[::-1]) - 1
        left, top = np.clip(np.floor(centre - reach), 0, last).astype(int)
        right, bottom = np.clip(np.ceil(centre + reach), 0, last).astype(int)
        self._centre = centre - (left, top)
        self._octaves = Octaves(grey[top : bottom + 1, left : right + 1], by_gaussian)

    def level(self, level: int) -> Array:
        # Sampling the nearest Gaussian octave keeps a large face from aliasing.
        step = self._step * 2**level
        octave = max(round(math.log2(step)), 0)
        half = level_centre(level)
        x, y = self._centre - half * step
        image, shrink = read_only(self._octaves.halving(octave)), 2**octave
        return _zoom(image, x / shrink, y / shrink, step / shrink, 2 * half + 1)


@kernel
def _zoom(image: Array, left: float, top: float, step: float, side: int) -> Array:
    """A square of bilinear samples of a uint8 image, `step` apart.

    Positions are rounded to 1/32 of a pixel, as OpenCV's `warpAffine` rounds them. With no turn,
    each row can be blended from two of the image's first, which is several times quicker.
    """
    height, width = image.shape
    columns, shares = np.empty(side, np.uint32), np.empty(side, np.uint32)
    for k in range(side):
        columns[k], shares[k] = _place(np.rint(left * 1024) + np.rint(step * k * 1024), width)
    first, count = np.int64(columns[0]), np.int64(columns[-1]) - np.int64(columns[0]) + 1
    result, blend = np.empty((side, side), np.uint8), np.zeros(count + 1, np.uint16)
    pairs, picked = np.empty(count, np.uint32), np.empty(side, np.uint32)
    for y in range(side):
        row, share = _place(np.rint((step * y + top) * 1024), height)
        upper, lower = image[row, first:], image[min(row + 1, height - 1), first:]
        for k in range(min(count + 1, width - first)):
            blend[k] = (32 - share) * upper[k] + share * lower[k]
        for k in range(count):
            pairs[k] = blend[k] | blend[k + 1] << 16
        for k in range(side):
            picked[k] = pairs[np.uint32(columns[k] - first)]
        for k in range(side):
            value = (32 - shares[k]) * (picked[k] & 0xFFFF) + shares[k] * (picked[k] >> 16)
            result[y, k] = np.uint32(value + 512) >> 10
    return result


@kernel
def _place(position: float, size: int) -> tuple[int, int]:
    """From 1/1024 of a pixel to a pixel of the image, and the next one's share in 1/32."""
    rounded = (int(min(max(position, 0.0), 1024.0 * (size - 1))) + 16) >> 5
    return rounded >> 5, rounded & 31
