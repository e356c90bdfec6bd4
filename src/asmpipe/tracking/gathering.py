"""Light gathered over frames along a face's motion, where one frame is too noisy."""

import cv2
import numpy as np

from asmpipe.arrays import Array
from asmpipe.geometry.resample import cut, middle, pack, warp
from asmpipe.jit import kernel
from asmpipe.tracking.motion import Patch

SIDE, SPAN = 176, 96.0
# The noise that needs no gathering: its share of the brightness, with SPAN pixels across the face.
QUIET = 0.05
LEAST_SHARE = 0.25  # that the newest frame has in the gathered picture
CHANGE = 7  # the side of the square over which a change, such as a blink, is told from noise


@kernel
def noise_at(grey: Array, centre: complex, span: float) -> tuple[float, float]:
    """The sensor's noise at SPAN pixels across the face, by Immerkær's mask, and the brightness."""
    reach = int(min(max(0.3 * span, 3), 24))
    top, left = max(int(centre.imag) - reach, 0), max(int(centre.real) - reach, 0)
    window = grey[top : top + 2 * reach, left : left + 2 * reach]
    ripples, light, count = np.int32(0), np.int32(0), 1
    for y in range(len(window) - 2):
        above, row, below = window[y], window[y + 1], window[y + 2]
        for x in range(len(row) - 2):
            corners = np.int32(above[x]) + above[x + 2] + below[x] + below[x + 2]
            sides = np.int32(above[x + 1]) + row[x] + row[x + 2] + below[x + 1]
            ripples += abs(np.int32(corners + 4 * np.int32(row[x + 1]) - 2 * sides))
            light += np.int32(row[x + 1])
            count += 1
    # Rounding to whole grey levels is noise too.
    noise = max(np.sqrt(np.pi / 2) / 6 * ripples / count, 0.3)
    return noise * min(SPAN / span, 1.0), light / count + 0.5


def gather(
    earlier: Patch | None, grey: Array, centre: complex, span: float, move: tuple[complex, complex]
) -> Patch | None:
    """The face in this frame, averaged with the `earlier` ones. None if it needs no averaging.

    `move` is the face's turn and shift since the frame before.
    """
    noise, light = noise_at(grey, centre, span)
    if noise < QUIET * light:
        return None
    step = span / SPAN
    pixels = cut(grey, centre, step, SIDE)
    if earlier:
        turn, shift = move
        corner = ((centre - middle(SIDE) * step - shift) / turn - earlier.centre) / earlier.step
        old = warp(
            pack(earlier.pixels), step / earlier.step / turn, corner + middle(SIDE), SIDE, SIDE
        )
        news = pixels - old * np.float32((pixels.mean() + 0.01) / (old.mean() + 0.01))
        # A small face is enlarged, and its noise then averages out more slowly.
        usual = noise / CHANGE * max(1 / step, 1)
        changed = (cv2.blur(news, (CHANGE, CHANGE)) / np.float32(4 * usual)) ** 2
        share = max((QUIET * light / noise) ** 2, LEAST_SHARE)
        pixels -= news * np.float32(1 - share) / (1 + changed * changed)
    return Patch(pixels.clip(0, 255), centre, step)
