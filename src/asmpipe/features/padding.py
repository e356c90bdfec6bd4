"""Images as one long row, since a kernel vectorises one long loop far better than many short ones.

A pixel's neighbours are then at fixed offsets. What is computed for the margin is thrown away.
"""

import cv2
import numpy as np

from asmpipe.arrays import Array
from asmpipe.jit import kernel


def padded(image: Array, margin: int) -> Array:
    """The image with its edge repeated `margin` times."""
    return cv2.copyMakeBorder(image, margin, margin, margin, margin, cv2.BORDER_REPLICATE)


def unpadded(image: Array, margin: int) -> Array:
    return np.ascontiguousarray(image[margin:-margin, margin:-margin])


@kernel
def shifted(image: Array, margin: int, right: int, down: int) -> Array:
    """A flat view of a padded image's neighbours at one offset, from the first real pixel's on."""
    first = margin * image.shape[1] + margin
    offset = down * image.shape[1] + right
    return image.reshape(image.size)[first + offset : image.size - first + offset]
