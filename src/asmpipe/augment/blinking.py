"""Eyes shut by drawing the upper lid down. Few training photos show a blink or a wink."""

from collections.abc import Sequence

import numpy as np

from asmpipe.arrays import Array
from asmpipe.augment.warps import reshaped

GAP = (0.02, 0.2)  # the share of its opening that a shut eye keeps
LASHES = (0.04, 0.14)  # the strip above the lid that comes down with it, in eye widths


def shut_eyes(
    image: Array, shape: Array, outlines: Sequence[list[int]], random: np.random.Generator
) -> tuple[Array, Array]:
    """A square image and its complete complex shape, with one eye shut or both."""
    old, new = [shape], [shape.copy()]
    left, right = (shape[outline].mean() for outline in outlines)
    along = (right - left) / abs(right - left)
    for outline in outlines if random.random() < 0.55 else [outlines[int(random.integers(2))]]:
        eye = shape[outline] / along
        first, last = eye[eye.real.argmin()], eye[eye.real.argmax()]
        # From 0 at one corner to 1 at the other, with the upper lid at negative heights.
        level = (eye - first) / (last - first + 1e-9)
        arch = 4 * level.real * (1 - level.real)
        # The lids meet on an arc a little above the lower one.
        seam = arch * level.imag.max() * random.uniform(0.2, 1.0)
        moves = 1j * (seam - level.imag) * (1 - random.uniform(*GAP)) * (last - first) * along
        new[0][outline] += moves
        upper = level.imag < -0.02
        lashes = shape[outline][upper] - 1j * random.uniform(*LASHES) * (last - first) * along
        old.append(lashes)
        new.append(lashes + moves[upper])
    knots = np.concatenate(old)
    return reshaped(image, knots, np.concatenate(new), np.zeros(len(knots))), new[0]
