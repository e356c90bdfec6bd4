"""Clips for the tracker: real ones dimmed, and ones of known motion, made by moving photos."""

import cmath
import math

import cv2
import numpy as np

from asmpipe.arrays import Array, as_complex, as_points

SIZE = 480, 360
SPAN = 120  # pixels across a moving face
STEADY_POINTS = [
    36,
    39,
    42,
    45,
    30,
    48,
    54,
]  # the corners of the eyes and mouth, and the nose's tip


def dimmed(frames: list[Array], light: float = 0.08, noise: float = 3.0) -> list[Array]:
    """In grey, as three equal channels."""
    random = np.random.default_rng(0)
    greys = (cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY) * light for frame in frames)
    noisy = (np.rint(grey + random.normal(0, noise, grey.shape)).clip(0, 255) for grey in greys)
    return [cv2.cvtColor(grey.astype(np.uint8), cv2.COLOR_GRAY2RGB) for grey in noisy]


def jitter(shapes: Array) -> float | None:
    """The median second difference, in per cent of the outer eye distance. NaN marks a miss."""
    wobbles = np.linalg.norm(np.diff(shapes[:, STEADY_POINTS], 2, axis=0), axis=-1).mean(axis=1)
    shares = wobbles / np.linalg.norm(shapes[1:-1, 36] - shapes[1:-1, 45], axis=-1)
    return None if np.isnan(shares).all() else float(100 * np.nanmedian(shares))


def moving(
    photo: Array, shape: Array, period: float, count: int, seed: int
) -> tuple[list[Array], Array]:
    """The photo swaying, rolling and zooming once in `period` frames, and its shapes."""
    random, frames, shapes = np.random.default_rng(seed), [], []
    phases, rates = random.uniform(0, math.tau, 4), random.uniform(0.7, 1.3, 4) * math.tau / period
    for number in range(count):
        x, y, zoom, roll = np.sin(phases + rates * number)
        centre = complex(SIZE[0] / 2 + 0.7 * SPAN * x, SIZE[1] / 2 + 0.4 * SPAN * y)
        frame, moved = placed(
            photo, shape, centre, SPAN * cmath.exp(complex(0.15 * zoom, 0.35 * roll))
        )
        frames.append(_with_noise(frame, random))
        shapes.append(moved)
    return frames, np.array(shapes)


def crossing(
    photos: list[Array], shapes: Array, count: int, seed: int
) -> tuple[list[Array], Array]:
    """Two heads that pass, the second in front, and their (count, 2, n, 2) shapes."""
    random, frames, all_shapes = np.random.default_rng(seed), [], []
    ys, xs = np.indices(SIZE[::-1])
    for x in np.linspace(-1.2, 1.2, count) * SPAN:
        frame, both = np.full((*SIZE[::-1], 3), 110, np.uint8), []
        for photo, shape, side in zip(photos, shapes, (1, -1), strict=True):
            centre = complex(SIZE[0] / 2 + side * x, SIZE[1] / 2 + side * 10)
            head, moved = placed(photo, shape, centre, 0.9 * SPAN)
            inside = np.hypot((xs - centre.real) / 0.62, (ys - centre.imag + 20) / 0.85) < SPAN
            frame[inside] = head[inside]
            both.append(moved)
        frames.append(_with_noise(frame, random))
        all_shapes.append(both)
    return frames, np.array(all_shapes)


def placed(photo: Array, shape: Array, centre: complex, across: complex) -> tuple[Array, Array]:
    points, turn = as_complex(shape), across / np.ptp(shape, axis=0).max()
    shift = centre - turn * points.mean()
    soft = cv2.GaussianBlur(photo, (0, 0), 0.4 / min(abs(turn), 1))
    move = as_points(np.array([turn, 1j * turn, shift])).T
    return cv2.warpAffine(soft, move, SIZE, borderMode=cv2.BORDER_REPLICATE), as_points(
        turn * points + shift
    )


def _with_noise(frame: Array, random: np.random.Generator) -> Array:
    noise = 2 * random.standard_normal((*frame.shape[:2], 1), np.float32)
    return np.rint(frame + noise).clip(0, 255).astype(np.uint8)
