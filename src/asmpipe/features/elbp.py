"""The `elbp` feature (Marcel 2.3): uniform LBP at three radii, of the image and its gradient."""

import numpy as np

from asmpipe.arrays import Array
from asmpipe.features.derivatives import sobel_magnitude
from asmpipe.features.lbp import uniform_lbp


def compute(grey: Array) -> Array:
    images = grey, sobel_magnitude(grey)
    return np.stack([uniform_lbp(image, radius) for image in images for radius in (1, 2, 3)])
