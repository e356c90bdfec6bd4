"""Synthetic bad light and bad cameras for training crops.

Shadows are flat: a wavy edge and some patches, drawn in the image plane. No head is modelled.
"""

import cmath
import math

import cv2
import numpy as np

from asmpipe.arrays import Array
from asmpipe.jit import kernel
from asmpipe.methods.regression.crop import SIDE, SPAN

COARSE = 3  # crop pixels to a cell of a light field
WAVES = 6
PATCHES = 7


def cast_shadows(crop: Array, shape: Array, random: np.random.Generator) -> Array:
    """`crop` with one side in shadow. `shape` holds complex points, where patches gather."""
    draw = random.random(10).tolist()
    # Mostly from the left or the right, since lamps and windows are.
    bearing = random.normal(0, 0.3 if draw[0] < 0.75 else 1.5) + math.pi * (draw[1] < 0.5)
    towards = cmath.rect(1, bearing)
    middle = shape.sum() / len(shape)
    edge = middle + towards * SPAN * random.normal(0, 0.08 if draw[2] < 0.6 else 0.25)
    centres = shape[random.integers(len(shape), size=PATCHES)]
    depth, shading = _light_fields(
        towards, edge, centres, random.standard_normal((WAVES + PATCHES, 6)), draw[3], draw[4]
    )
    softness = 0.015 * 25 ** draw[5]
    ambient = 0.015 * 35 ** draw[6]
    gain = 0.5 * 3.5 ** draw[7]
    size = (SIDE, SIDE)
    return _shade(crop, cv2.resize(depth, size), cv2.resize(shading, size), softness, ambient, gain)


def photograph(crop: Array, noise: Array, random: np.random.Generator) -> Array:
    """`crop` through a poor camera: coarse, noisy, clipped, and rounded to whole grey levels.

    `noise` is a long run of standard normal values, far quicker to reuse than to draw.
    """
    draw = random.random(4).tolist()
    if draw[0] < 0.2:
        side = int(SIDE * (0.22 + 0.5 * draw[1]))
        blurred = cv2.GaussianBlur(crop, (0, 0), SIDE / side * 0.4)
        crop = cv2.resize(blurred, (side, side))
    start = random.integers(len(noise) - crop.size)
    crop = _expose(crop, noise[start:], 0.25 * 12 ** draw[2], 1.0 if draw[3] < 0.5 else 0.25)
    return cv2.resize(crop, (SIDE, SIDE))


@kernel
def _light_fields(
    towards: complex,
    edge: complex,
    centres: Array,
    draws: Array,
    waviness: float,
    patchiness: float,
) -> tuple[Array, Array]:
    """Two coarse fields: how far each cell is into the light, in spans, and a smooth gain."""
    cells = SIDE // COARSE
    xs = np.empty(cells, np.float32)
    for x in range(cells):
        xs[x] = ((x + 0.5) * COARSE - 0.5) / SPAN
    depth, shading = np.empty((cells, cells), np.float32), np.ones((cells, cells), np.float32)
    for y in range(cells):
        for x in range(cells):
            depth[y, x] = ((complex(xs[x], xs[y]) - edge * (1 / SPAN)) * towards.conjugate()).real
            depth[y, x] = min(max(depth[y, x], -0.2), 0.3)
    sines, cosines = np.empty(cells, np.float32), np.empty(cells, np.float32)
    for draw in draws[:WAVES]:
        for x in range(cells):
            sines[x], cosines[x] = np.sin(9 * draw[0] * xs[x]), np.cos(9 * draw[0] * xs[x])
        bend, ripple = np.float32(0.04 * waviness * draw[3]), np.float32(0.16 * waviness * draw[4])
        for y in range(cells):
            phase = 9 * draw[1] * xs[y] + 9 * draw[2]
            sine, cosine = np.float32(np.sin(phase)), np.float32(np.cos(phase))
            for x in range(cells):
                depth[y, x] += bend * (sines[x] * cosine + cosines[x] * sine)
                shading[y, x] += ripple * (cosines[x] * cosine - sines[x] * sine)
    for i in range(len(centres)):
        draw = draws[WAVES + i]
        u, v = centres[i].real / SPAN + 0.06 * draw[0], centres[i].imag / SPAN + 0.06 * draw[1]
        wide, tall = np.float32(6 * np.exp(0.4 * draw[2])), np.float32(6 * np.exp(0.4 * draw[3]))
        lift, slant = np.float32(0.45 * patchiness * (draw[4] - 0.3)), np.float32(0.5 * draw[5])
        for y in range(cells):
            dy = np.float32(xs[y] - v) * tall
            for x in range(cells):
                dx = (xs[x] - np.float32(u)) * wide + slant * dy
                depth[y, x] += lift * max(np.float32(1) - dx * dx - dy * dy, np.float32(0)) ** 2
    return depth, shading


@kernel
def _shade(
    crop: Array, depth: Array, shading: Array, softness: float, ambient: float, gain: float
) -> Array:
    out = np.empty_like(crop)
    zero, one = np.float32(0), np.float32(1)
    for y in range(len(crop)):
        for x in range(crop.shape[1]):
            lit = min(max(depth[y, x] / np.float32(softness) + np.float32(0.3), zero), one)
            light = np.float32(ambient) + np.float32(1 - ambient) * lit * lit * (one + one - lit)
            out[y, x] = crop[y, x] * light * max(shading[y, x], np.float32(0.2)) * np.float32(gain)
    return out


@kernel
def _expose(crop: Array, noise: Array, grain: float, level: float) -> Array:
    out = np.empty_like(crop)
    for y in range(len(crop)):
        row = noise[y * crop.shape[1] :]
        for x in range(crop.shape[1]):
            spread = np.float32(grain) * np.sqrt(np.float32(1) + np.float32(0.01) * abs(crop[y, x]))
            value = np.rint((crop[y, x] + spread * row[x]) / np.float32(level)) * np.float32(level)
            out[y, x] = min(max(value, np.float32(0)), np.float32(255))
    return out
