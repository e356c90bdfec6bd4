"""The gradient magnitude that several features start from."""

import cv2
import numpy as np

from asmpipe.arrays import Array


def sobel_magnitude(grey: Array) -> Array:
    """The 3×3 Sobel gradient's length, rounded to int16. It is at most 1,443."""
    dx, dy = (
        cv2.Sobel(grey, cv2.CV_32F, x, 1 - x, borderType=cv2.BORDER_REPLICATE) for x in (1, 0)
    )
    return np.rint(cv2.magnitude(dx, dy)).astype(np.int16)
