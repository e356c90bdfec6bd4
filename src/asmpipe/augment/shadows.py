"""Random shadows for training.

They are flat: a wavy edge and some patches, drawn in the image plane. They know nothing of a
head's shape, unlike the side light of `relight`, which is kept for testing.
"""

import cmath
import math

import cv2
import numpy as np

from asmpipe.arrays import Array
from asmpipe.jit import kernel

CELLS_A_SPAN = 32  # of a light field, which is enlarged to the image
WAVES = 6
PATCHES = 7


def cast_shadows(image: Array, points: Array, span: float, random: np.random.Generator) -> Array:
    """A float32 image with one side of an object in shadow.

    The object is `span` pixels across. Patches of light and shade gather at its complex `points`.
    """
    draw = random.random(8).tolist()
    # Mostly from the left or the right, since lamps and windows are.
    bearing = random.normal(0, 0.3 if draw[0] < 0.75 else 1.5) + math.pi * (draw[1] < 0.5)
    towards = cmath.rect(1, bearing)
    edge = points.mean() / span + towards * random.normal(0, 0.08 if draw[2] < 0.6 else 0.25)
    centres = points[random.integers(len(points), size=PATCHES)] / span
    side = max(image.shape)
    cells = math.ceil(side / max(span / CELLS_A_SPAN, 2))
    xs = ((np.arange(cells, dtype=np.float32) + 0.5) * (side / cells) - 0.5) / np.float32(span)
    draws = random.standard_normal((WAVES + PATCHES, 6))
    fields = _light_fields(xs, towards, edge, centres, draws, draw[3], draw[4])
    depth, shading = (cv2.resize(field, (side, side)) for field in fields)
    softness, ambient, gain = 0.015 * 25 ** draw[5], 0.015 * 35 ** draw[6], 0.5 * 3.5 ** draw[7]
    return _shade(image, depth, shading, softness, ambient, gain)


@kernel
def _light_fields(
    xs: Array,
    towards: complex,
    edge: complex,
    centres: Array,
    draws: Array,
    waviness: float,
    patchiness: float,
) -> tuple[Array, Array]:
    """How far each cell is into the light, and a smooth gain. Every length is in spans."""
    cells = len(xs)
    depth, shading = np.empty((cells, cells), np.float32), np.ones((cells, cells), np.float32)
    for y in range(cells):
        for x in range(cells):
            depth[y, x] = ((complex(xs[x], xs[y]) - edge) * towards.conjugate()).real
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
        u, v = centres[i].real + 0.06 * draw[0], centres[i].imag + 0.06 * draw[1]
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
    image: Array, depth: Array, shading: Array, softness: float, ambient: float, gain: float
) -> Array:
    out = np.empty_like(image)
    zero, one = np.float32(0), np.float32(1)
    for y in range(len(image)):
        for x in range(image.shape[1]):
            lit = min(max(depth[y, x] / np.float32(softness) + np.float32(0.3), zero), one)
            light = np.float32(ambient) + np.float32(1 - ambient) * lit * lit * (one + one - lit)
            out[y, x] = image[y, x] * light * max(shading[y, x], np.float32(0.2)) * np.float32(gain)
    return out
