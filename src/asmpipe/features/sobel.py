"""The `sobel` feature (Le and Vo 3.1): gradient magnitude after histogram equalisation."""

import cv2

from asmpipe.arrays import Array
from asmpipe.features.derivatives import sobel_magnitude

PREPARE = cv2.equalizeHist


def compute(equalised: Array) -> Array:
    return sobel_magnitude(equalised)
