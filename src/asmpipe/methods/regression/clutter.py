"""Crops that hold no face, for the confidence to learn from."""

import cmath
import math
from typing import NamedTuple

import cv2
import numpy as np

from asmpipe.arrays import Array
from asmpipe.methods.regression.crop import SIDE, SPAN, cut

PHOTO_SIDE = 360


class Photo(NamedTuple):
    """A small copy of a training image, with its annotated face's centre and span."""

    grey: Array
    centre: complex
    span: float

    @classmethod
    def of(cls, grey: Array, centre: complex, span: float) -> "Photo":
        scale = min(PHOTO_SIDE / math.sqrt(grey.size), 1.0)
        size = [max(round(length * scale), 1) for length in grey.shape[::-1]]
        return cls(
            cv2.resize(grey, size, interpolation=cv2.INTER_AREA), centre * scale, span * scale
        )

    def clutter(self, upright: bool, random: np.random.Generator) -> Array:
        """A part of the face, or some of its surroundings.

        Those are turned over, so that a face that nobody annotated is not learnt as clutter.
        Unless the object has an `upright`, the annotated one stays out of them as well.
        """
        height, width = self.grey.shape
        kind, size, x, y, mirrored = random.random(5).tolist()
        place, span = complex(x * width, y * height), self.span * 0.08 * 16**size
        on_object = abs(place - self.centre) < 0.5 * span and span > 0.45 * self.span
        if kind < 0.15 or (on_object and not upright):
            place = self.centre + cmath.rect(0.7 * self.span * x**0.5, math.tau * y)
            return cut(self.grey, place, self.span * (0.15 + 0.3 * size) / SPAN)
        crop = cut(self.grey, place, span / SPAN)
        crop = np.rot90(crop, int(random.integers(1, 4))).copy()
        # Symmetry makes anything more like a face, and so a harder lesson.
        return _symmetric(crop) if mirrored < 0.15 and upright else crop


def texture(random: np.random.Generator) -> Array:
    """Noise of a few grain sizes, from a blank wall's contrast up to that of print."""
    field = np.zeros((SIDE, SIDE), np.float32)
    for _ in range(3):
        grains = (3 * 20 ** random.random() * np.exp(random.normal(0, 0.3, 2))).astype(int) + 2
        layer = random.standard_normal(grains, np.float32) * random.random()
        field += cv2.resize(layer, (SIDE, SIDE), interpolation=cv2.INTER_CUBIC)
    contrast = 300 * random.random() ** 3
    crop = np.clip(field * contrast + random.uniform(-20, 255), 0, 255)
    return _symmetric(crop) if random.random() < 0.3 else crop


def _symmetric(crop: Array) -> Array:
    crop[:, SIDE // 2 :] = crop[:, SIDE // 2 - 1 :: -1]
    return crop
