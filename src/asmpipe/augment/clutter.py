"""Pictures that hold no face, for detectors and the confidence to learn from."""

import cmath
import math
from typing import NamedTuple

import cv2
import numpy as np

from asmpipe.arrays import Array
from asmpipe.geometry.resample import cut

PHOTO_SIDE = 360


class Surroundings(NamedTuple):
    """A small copy of a training image, with its annotated object's centre and span."""

    grey: Array
    centre: complex
    span: float

    @classmethod
    def of(cls, grey: Array, centre: complex, span: float) -> "Surroundings":
        scale = min(PHOTO_SIDE / math.sqrt(grey.size), 1.0)
        size = [max(round(length * scale), 1) for length in grey.shape[::-1]]
        return cls(
            cv2.resize(grey, size, interpolation=cv2.INTER_AREA), centre * scale, span * scale
        )

    def clutter(
        self, side: int, pixels: float, upright: bool, random: np.random.Generator
    ) -> Array:
        """A part of the object, or some of its surroundings, in a crop with `pixels` to a span.

        Those are turned over, so that a face that nobody annotated is not learnt as clutter.
        Unless the object has an `upright`, the annotated one stays out of them as well.
        """
        height, width = self.grey.shape
        kind, size, x, y, mirrored = random.random(5).tolist()
        place, span = complex(x * width, y * height), self.span * 0.08 * 16**size
        on_object = abs(place - self.centre) < 0.5 * span and span > 0.45 * self.span
        if kind < 0.15 or (on_object and not upright):
            place = self.centre + cmath.rect(0.7 * self.span * x**0.5, math.tau * y)
            return cut(self.grey, place, self.span * (0.15 + 0.3 * size) / pixels, side)
        crop = cut(self.grey, place, span / pixels, side)
        crop = np.rot90(crop, int(random.integers(1, 4))).copy()
        return _symmetric(crop) if mirrored < 0.15 and upright else crop


def texture(side: int, random: np.random.Generator) -> Array:
    """A float32 square of noise, from a blank wall's contrast up to that of print.

    Half of them have ellipses, bars and letters drawn under the noise.
    """
    field = np.zeros((side, side), np.float32)
    for _ in range(3):
        grains = (3 * 20 ** random.random() * np.exp(random.normal(0, 0.3, 2))).astype(int) + 2
        layer = random.standard_normal(grains, np.float32) * random.random()
        field += cv2.resize(layer, (side, side), interpolation=cv2.INTER_CUBIC)
    if random.random() < 0.5:
        image = field * (25 * random.random()) + _drawing(side, random)
    else:
        image = field * (300 * random.random() ** 3) + random.uniform(-20, 255)
    image = image.clip(0, 255)
    return _symmetric(image) if random.random() < 0.3 else image


def _drawing(side: int, random: np.random.Generator) -> Array:
    canvas = np.full((side, side), 128, np.uint8)
    for _ in range(int(side / 32 * 50 ** random.random()) + 2):
        u, v, p, q, tone, shape, angle = random.random(7).tolist()
        x, y, shade = int(u * side), int(v * side), int(256 * tone)
        a, b = int(2 ** (0.5 + 5 * p)), int(2 ** (0.5 + 5 * q))
        if shape < 0.65:
            cv2.ellipse(canvas, (x, y), (a, (a + b) // 3), 180 * angle, 0, 360, shade, -1)
        elif shape < 0.9:
            cv2.rectangle(canvas, (x, y), (x + a, y + b), shade, -1)
        else:
            letters = random.integers(33, 127, 6, np.uint8).tobytes().decode()
            font = cv2.FONT_HERSHEY_SIMPLEX
            cv2.putText(canvas, letters, (x, y), font, 0.3 + a / 30, shade, 1 + a // 15)
    return cv2.GaussianBlur(canvas, (0, 0), random.uniform(0.4, 2))


def _symmetric(image: Array) -> Array:
    """Symmetry makes anything more like a face, and so harder to reject."""
    half = image.shape[1] // 2
    image[:, -half:] = image[:, half - 1 :: -1]
    return image
