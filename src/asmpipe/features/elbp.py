"""The `elbp` feature (Marcel 2.3): uniform LBP at three radii, of the image and its gradient."""

from asmpipe.arrays import Array
from asmpipe.features.derivatives import sobel_magnitude
from asmpipe.features.lbp import uniform_planes


def compute(grey: Array) -> Array:
    return uniform_planes([grey, sobel_magnitude(grey)], radii=(1, 2, 3))
