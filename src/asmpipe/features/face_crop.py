"""The face crop: a box cropped and scaled to a fixed size, at four resolutions.

Crop coordinates have their origin at the box's centre and are in pixels of level 0.
"""

import math

import cv2
import numpy as np

from asmpipe.arrays import Array, Box
from asmpipe.geometry.boxes import box_centre
from asmpipe.geometry.pyramid import Octaves, by_gaussian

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
        return cv2.warpAffine(
            self._octaves.halving(octave),
            np.array([[step, 0, x], [0, step, y]]) / 2**octave,
            (2 * half + 1, 2 * half + 1),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )
