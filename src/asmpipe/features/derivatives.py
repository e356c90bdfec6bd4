"""The Sobel gradient that several features start from. The image's edge repeats beyond it."""

import numpy as np

from asmpipe.arrays import Array
from asmpipe.features.padding import padded, shifted, unpadded
from asmpipe.jit import kernel


def sobel_magnitude(grey: Array) -> Array:
    """The 3×3 Sobel gradient's length, rounded to int16. It is at most 1,443."""
    return unpadded(_lengths(*padded_sobel(padded(grey, 1))), 1)


@kernel
def padded_sobel(image: Array) -> tuple[Array, Array]:
    """The int16 derivatives in x and y of an image with a margin of 1, and with that margin."""
    across, downward = np.zeros(image.shape, np.int16), np.zeros(image.shape, np.int16)
    dx, dy = shifted(across, 1, 0, 0), shifted(downward, 1, 0, 0)
    left, right = shifted(image, 1, -1, 0), shifted(image, 1, 1, 0)
    up, down = shifted(image, 1, 0, -1), shifted(image, 1, 0, 1)
    up_left, down_right = shifted(image, 1, -1, -1), shifted(image, 1, 1, 1)
    up_right, down_left = shifted(image, 1, 1, -1), shifted(image, 1, -1, 1)
    for k in range(len(dx)):
        falling = np.int16(down_right[k]) - np.int16(up_left[k])
        rising = np.int16(up_right[k]) - np.int16(down_left[k])
        dx[k] = falling + rising + 2 * (np.int16(right[k]) - np.int16(left[k]))
        dy[k] = falling - rising + 2 * (np.int16(down[k]) - np.int16(up[k]))
    return across, downward


@kernel
def _lengths(across: Array, downward: Array) -> Array:
    dx, dy = across.reshape(across.size), downward.reshape(across.size)
    lengths = np.empty(across.size, np.int16)
    for k in range(len(dx)):
        x, y = np.float32(dx[k]), np.float32(dy[k])
        lengths[k] = np.int32(np.rint(np.sqrt(x * x + y * y)))
    return lengths.reshape(across.shape)
