"""The `gradient` feature (Le and Vo 2.1): the sum of the squared derivatives in x and y."""

import cv2
import numpy as np

from asmpipe.arrays import Array


def compute(grey: Array) -> Array:
    """From the differences between a pixel's two neighbours, clipped to uint16."""
    dx, dy = (
        cv2.Sobel(grey, cv2.CV_32F, x, 1 - x, ksize=1, borderType=cv2.BORDER_REPLICATE)
        for x in (1, 0)
    )
    return np.minimum(dx * dx + dy * dy, 65535).astype(np.uint16)
