"""Things in front of an object: blobs and bars and, on a face, masks and sunglasses."""

import cmath
import math

import cv2
import numpy as np

from asmpipe.arrays import Array

_CIRCLE = np.exp(2j * np.pi * np.arange(14) / 14)
_FRACTION_BITS = 3


def cover(
    image: Array, points: Array, eyes: Array | None, span: float, random: np.random.Generator
) -> Array:
    """A float32 image with a part of its object hidden. `points` and `eyes` are complex."""
    kind, filling, tone, opacity = random.random(4).tolist()
    if eyes is not None and kind < 0.2:
        outlines, filling = [_mask(points, eyes, span, random)], 0.6 * filling
    elif eyes is not None and kind < 0.38:
        outlines, filling, tone = _sunglasses(eyes, span, random), 0.55 * filling, tone**4
    elif kind < 0.52:
        outlines = _bars(points, span, random)
    else:
        outlines = [_blob(points, span, random) for _ in range(1 + (kind > 0.85))]
    alpha = np.zeros(image.shape, np.uint8)
    for outline in outlines:
        corners = (outline * 2**_FRACTION_BITS).view(float).astype(np.int32).reshape(1, -1, 2)
        cv2.fillPoly(alpha, corners, 255, cv2.LINE_AA, _FRACTION_BITS)
    # The picture's own corners hold hair, clothes and background.
    shift = (np.array(image.shape) * random.uniform(0.3, 0.7, 2)).astype(int)
    material = np.roll(image[::-1], shift, (0, 1))
    if filling < 0.5:  # plain, or with faint folds
        folds = max(0.6 * filling - 0.08, 0)
        material = material * np.float32(folds) + np.float32(255 * tone * (1 - folds))
    elif filling > 0.8:  # as bright as the object, like a hand
        x, y = np.clip([points.real.mean(), points.imag.mean()], 2, min(image.shape) - 3)
        skin = image[int(y) - 2 : int(y) + 3, int(x) - 2 : int(x) + 3].mean()
        material = material * np.float32(0.3) + np.float32(skin * (0.5 + 0.45 * tone))
    return image + (material - image) * (alpha * np.float32(min(0.6 + 3 * opacity, 1) / 255))


def _blob(points: Array, span: float, random: np.random.Generator) -> Array:
    centre = points[random.integers(len(points))] + span * complex(*random.normal(0, 0.13, 2))
    long, short = span * random.uniform((0.15, 0.08), (0.5, 0.28))
    rim = _CIRCLE[:: random.integers(1, 5)]
    rim = (long * rim.real + 1j * short * rim.imag) * random.uniform(0.8, 1.15, len(rim))
    return centre + rim * cmath.rect(1, math.pi * random.random())


def _bars(points: Array, span: float, random: np.random.Generator) -> list[Array]:
    """Side by side, like fingers or strands of hair."""
    count, width = random.integers(1, 5), span * 0.015 * 7 ** random.random()
    start, bearing = points[random.integers(len(points))], math.tau * random.random()
    bar = np.array([-0.15 * span, span, span + 1j * width, -0.15 * span + 1j * width])
    return [
        start + (bar + 1.5j * width * k) * cmath.rect(1, bearing + random.normal(0, 0.1))
        for k in range(count)
    ]


def _mask(points: Array, eyes: Array, span: float, random: np.random.Generator) -> Array:
    """From the nose down, loosely around the jaw."""
    between, axis = eyes.mean(), span * cmath.rect(1, cmath.phase(eyes[1] - eyes[0]))
    upright = (points - between) / axis
    top, slack, peak, square = random.uniform((0.08, 0.92, 0, 0), (0.3, 1.2, 0.12, 1)).tolist()
    left, right = upright.real.min() * slack, upright.real.max() * slack
    depth = max(upright.imag.max(), 0.6) * slack - top
    arc = np.exp(1j * np.linspace(0, math.pi, 9))
    chin = (left + right + (right - left) * arc.real) / 2 + 1j * (
        top + depth * np.abs(arc.imag) ** (1 - 0.9 * square)
    )
    outline = np.append(chin, 1j * (top - peak)) + random.normal(0, 0.015, 20).view(complex)
    return between + axis * outline


def _sunglasses(eyes: Array, span: float, random: np.random.Generator) -> list[Array]:
    line = eyes[1] - eyes[0]
    along = cmath.rect(1, cmath.phase(line))
    wide, tall, drop, out = random.uniform((0.3, 0.08, -0.01, 0), (0.52, 0.17, 0.05, 0.08)).tolist()
    lens = along * (wide * abs(line) * _CIRCLE.real + 1j * tall * span * _CIRCLE.imag)
    centres = eyes + line * np.array([-out, out]) + 1j * along * drop * span
    frame = line * np.array([-1.1, 1.1, 1.1, -1.1]) + along * span * np.repeat([-0.06j, -0.03j], 2)
    return [centres[0] + lens, centres[1] + lens, centres.mean() + frame]
