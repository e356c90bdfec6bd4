"""The `gradient` feature (Le and Vo 2.1): the sum of the squared derivatives in x and y."""

import numpy as np

from asmpipe.arrays import Array
from asmpipe.features.padding import padded, shifted, unpadded
from asmpipe.jit import kernel


def compute(grey: Array) -> Array:
    """From the differences between a pixel's two neighbours, clipped to uint16."""
    return unpadded(_squared_differences(padded(grey, 1)), 1)


@kernel
def _squared_differences(image: Array) -> Array:
    result = np.empty(image.shape, np.uint16)
    squares = shifted(result, 1, 0, 0)
    left, right = shifted(image, 1, -1, 0), shifted(image, 1, 1, 0)
    up, down = shifted(image, 1, 0, -1), shifted(image, 1, 0, 1)
    for k in range(len(squares)):
        dx = np.float32(right[k]) - np.float32(left[k])
        dy = np.float32(down[k]) - np.float32(up[k])
        squares[k] = np.int32(min(dx * dx + dy * dy, np.float32(65535)))
    return result
