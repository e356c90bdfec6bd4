"""Random flat shadows and sensor noise, for training.

They are drawn in the image plane and know nothing of a head's shape, unlike the side light of
`relight`, which is kept for testing.
"""

import cv2
import numpy as np

from asmpipe.arrays import Array

AMBIENT = (0.015, 0.5)  # what is left in shadow, as a fraction of the original
EXPOSURE = (0.3, 1.5)
SOFTNESS = (0.015, 0.3)  # of a shadow's edge, in face widths
SIDEWAYS_SHARE = 0.75  # of lamps, which stand to the left or right. The others stand anywhere
MAX_PATCHES = 3

_CELLS = 48
_REACH = 0.8  # of the light field, in face widths from the centre
_X, _Y = np.meshgrid(*[np.linspace(-_REACH, _REACH, _CELLS, dtype=np.float32)] * 2)


def random_shadows(
    grey: Array, centre: Array, side: float, noise: float, random: np.random.Generator
) -> Array:
    """uint8 `grey` under a random shadow, whose edge crosses a face `side` pixels wide.

    `noise` is the largest standard deviation of the sensor's noise, in grey levels. A shrunken
    copy of a photo calls for less of it than the photo does.
    """
    step = 2 * _REACH * side / (_CELLS - 1)
    x, y = centre - _REACH * side
    light = cv2.warpAffine(
        _light_field(random),
        np.array([[step, 0, x], [0, step, y]]),
        grey.shape[::-1],
        borderMode=cv2.BORDER_REPLICATE,
    )
    lit = light * grey + random.uniform(0, noise) * random.standard_normal(grey.shape, np.float32)
    return np.rint(lit.clip(0, 255)).astype(np.uint8)


def _light_field(random: np.random.Generator) -> Array:
    def log_uniform(low: float, high: float) -> float:
        return low * (high / low) ** random.random()

    def along(angle: float, x: Array, y: Array) -> Array:
        return float(np.cos(angle)) * x + float(np.sin(angle)) * y

    def ripples(cells: int) -> Array:
        coarse = random.standard_normal((cells, cells), np.float32)
        return cv2.resize(coarse, (_CELLS, _CELLS), interpolation=cv2.INTER_CUBIC)

    def edge(distance: Array, softness: float) -> Array:
        return 0.5 + 0.5 * np.tanh(distance / softness)

    spread = 0.35 if random.random() < SIDEWAYS_SHARE else np.pi
    bearing = np.pi * random.integers(2) + random.normal(0, spread)
    towards_lamp = along(bearing, _X, _Y) - random.normal(0, 0.12)
    direct = edge(towards_lamp + random.uniform(0, 0.12) * ripples(9), log_uniform(*SOFTNESS))
    for _ in range(random.integers(MAX_PATCHES + 1)):
        x, y = _X - random.normal(0, 0.2), _Y - random.normal(0, 0.2)
        angle = random.uniform(0, np.pi)
        radius = np.hypot(
            along(angle, x, y) / random.uniform(0.05, 0.15),
            along(angle, y, -x) / random.uniform(0.08, 0.3),
        )
        # A patch of shade on the lit side, or of light that reaches the dark side.
        target = 0.0 if random.random() < 0.6 else random.uniform(0.1, 0.7)
        direct += (target - direct) * edge(1 - radius, random.uniform(0.15, 0.7))
    ambient = log_uniform(*AMBIENT)
    mottling = np.exp(random.uniform(0, 0.25) * ripples(int(random.integers(5, 15))))
    return log_uniform(*EXPOSURE) * (ambient + (1 - ambient) * direct) * mottling
