"""A poor camera: blurred, coarse, noisy, badly exposed, and rounded to whole grey levels."""

import cmath
import math
from functools import cache

import cv2
import numpy as np

from asmpipe.arrays import Array
from asmpipe.jit import kernel

BLURRED = 0.15  # the share of pictures that are out of focus or shaken
COARSE = 0.18  # the share whose object has fewer pixels on the sensor than in the picture
SENSOR_SPANS = (22, 280)  # pixels across an object on the sensor
SENSOR_NOISE = (0.4, 16)  # deviations, in grey levels
# Noise is held to where this many samples across the object each have a deviation of this share
# of its brightness. Beyond that nothing is left to learn from.
NOISIEST = (32, 0.25)


def expose(image: Array, random: np.random.Generator) -> Array:
    """Mostly dim, and sometimes washed out or overexposed."""
    kind, strength, gamma = random.random(3).tolist()
    image = cv2.pow(image * np.float32(1 / 255), 0.6 * 2.8**gamma)
    if kind < 0.65:
        return image * np.float32(255 * 0.025**strength)
    if kind < 0.85:
        return image * np.float32(255 * 0.12**strength) + np.float32(120 * random.random() ** 2)
    return image * np.float32(255 * 1.8**strength)


def photograph(image: Array, span: float, random: np.random.Generator) -> Array:
    """A float32 image as a sensor records it, whose object is `span` pixels across."""
    blurred, coarse, size, grain = random.random(4).tolist()
    if blurred < BLURRED:
        image = _blur(image, span, random)
    fewest, most = SENSOR_SPANS
    zoom = (fewest / span if coarse < COARSE else min(most / span, 8)) ** size
    recorded = image
    if zoom < 1:
        soft = cv2.GaussianBlur(image, (0, 0), 0.4 / zoom)
        recorded = cv2.resize(soft, [max(round(side * zoom), 2) for side in image.shape[::-1]])
    samples, share = NOISIEST
    noise = SENSOR_NOISE[0] * (SENSOR_NOISE[1] / SENSOR_NOISE[0]) ** grain**1.5
    noise = min(noise, share * cv2.mean(image)[0] * span * zoom / samples)
    # Shrinking a finer sensor's picture averages both its noise and its rounding.
    level = 1 / max(zoom, 1)
    normals = _normals()
    start = random.integers(len(normals) - recorded.size)
    recorded = _record(recorded, normals[start:], noise, level)
    return cv2.resize(recorded, image.shape[::-1]) if zoom < 1 else recorded


def _blur(image: Array, span: float, random: np.random.Generator) -> Array:
    kind, size, bearing = random.random(3).tolist()
    if kind < 0.6:
        return cv2.GaussianBlur(image, (0, 0), span * 0.008 * 4.5**size)
    length = span * (0.015 + 0.05 * size)
    reach = math.ceil(length)
    end = cmath.rect(length, math.pi * bearing)
    x, y = round(end.real), round(end.imag)
    streak = np.zeros((2 * reach + 1, 2 * reach + 1), np.float32)
    cv2.line(streak, (reach - x, reach - y), (reach + x, reach + y), 1)
    return cv2.filter2D(image, -1, streak / streak.sum(), borderType=cv2.BORDER_REPLICATE)


@cache
def _normals() -> Array:
    """A long run of standard normal values, far quicker to reuse than to draw."""
    return np.random.default_rng(0).standard_normal(1 << 21, np.float32)


@kernel
def _record(image: Array, normals: Array, noise: float, level: float) -> Array:
    out = np.empty_like(image)
    # A sensor clips its noise at black, which lifts the dark parts' mean.
    lift, grain = np.float32(0.4 * noise * (1 - level)), np.float32(noise * level)
    for y in range(len(image)):
        row = normals[y * image.shape[1] :]
        for x in range(image.shape[1]):
            light = np.sqrt(image[y, x] * image[y, x] + lift * lift)
            value = light + grain * np.sqrt(np.float32(1) + np.float32(0.004) * light) * row[x]
            value = np.rint(value / np.float32(level)) * np.float32(level)
            out[y, x] = min(max(value, np.float32(0)), np.float32(255))
    return out
