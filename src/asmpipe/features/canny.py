"""The `canny` feature (Le and Vo 3.2): 1 on an edge of the equalised image, else 0."""

import cv2

from asmpipe.arrays import Array

THRESHOLDS = 50, 150  # of the Sobel magnitude. The paper gives none


def compute(grey: Array) -> Array:
    smooth = cv2.GaussianBlur(cv2.equalizeHist(grey), (5, 5), 1.0)
    return cv2.Canny(smooth, *THRESHOLDS, L2gradient=True) // 255
