"""The `canny` feature (Le and Vo 3.2): 1 on an edge of the equalised image, else 0."""

import math

import cv2
import numpy as np

from asmpipe.arrays import Array
from asmpipe.features.derivatives import padded_sobel
from asmpipe.features.padding import padded, shifted, unpadded
from asmpipe.jit import kernel

THRESHOLDS = 50, 150  # of the Sobel magnitude. The paper gives none
ONE = 2**15  # in fixed point, which decides a direction alike on every processor
TAN_22_5 = round(math.tan(math.pi / 8) * ONE)
BLUR = 104, 62, 14  # from the centre outwards
WEAK, STRONG = 1, 2
PREPARE = cv2.equalizeHist


def compute(equalised: Array) -> Array:
    mirrored = cv2.copyMakeBorder(equalised, 2, 2, 2, 2, cv2.BORDER_REFLECT_101)
    smooth = _blur(mirrored)[2:-2, 2:-2]
    ridges = _ridges(*padded_sobel(padded(smooth, 1)), *THRESHOLDS)
    return unpadded(_follow_edges(ridges), 1)


@kernel
def _blur(image: Array) -> Array:
    """By a Gaussian of 1 px, in whole 256ths, of an image with a margin of 2."""
    across, result = np.empty(image.shape, np.uint16), np.empty(image.shape, np.uint8)
    pixels, rows = image.reshape(image.size), across.reshape(image.size)[2:-2]
    for k in range(len(rows)):
        near, far = pixels[k + 1] + pixels[k + 3], pixels[k] + pixels[k + 4]
        rows[k] = BLUR[0] * pixels[k + 2] + BLUR[1] * near + BLUR[2] * far
    smooth, here = shifted(result, 2, 0, 0), shifted(across, 2, 0, 0)
    up, down = shifted(across, 2, 0, -1), shifted(across, 2, 0, 1)
    top, bottom = shifted(across, 2, 0, -2), shifted(across, 2, 0, 2)
    for k in range(len(smooth)):
        total = BLUR[0] * here[k] + BLUR[1] * (up[k] + down[k]) + BLUR[2] * (top[k] + bottom[k])
        smooth[k] = np.uint32(total + 2**15) >> 16
    return result


@kernel
def _ridges(across: Array, downward: Array, low: int, high: int) -> Array:
    """WEAK or STRONG where the magnitude is over a threshold and peaks along the gradient."""
    energy, result = np.zeros(across.shape, np.int32), np.zeros(across.shape, np.uint8)
    dx, dy = shifted(across, 1, 0, 0), shifted(downward, 1, 0, 0)
    here, marks = shifted(energy, 1, 0, 0), shifted(result, 1, 0, 0)
    for k in range(len(here)):
        here[k] = dx[k] * dx[k] + dy[k] * dy[k]
    for y in range(len(energy)):
        energy[y, 0] = energy[y, -1] = 0
    left, right = shifted(energy, 1, -1, 0), shifted(energy, 1, 1, 0)
    up, down = shifted(energy, 1, 0, -1), shifted(energy, 1, 0, 1)
    up_left, down_right = shifted(energy, 1, -1, -1), shifted(energy, 1, 1, 1)
    up_right, down_left = shifted(energy, 1, 1, -1), shifted(energy, 1, -1, 1)
    weak, strong = np.int32(low * low), np.int32(high * high)
    for k in range(len(here)):
        run, rise, own = abs(dx[k]), np.int32(abs(dy[k]) * ONE), here[k]
        level, steep = rise < np.int32(run * TAN_22_5), rise > np.int32(run * (TAN_22_5 + 2 * ONE))
        slanted, rising = ~(level | steep), (dx[k] < 0) != (dy[k] < 0)
        peak = (
            (level & (own > left[k]) & (own >= right[k]))
            | (steep & (own > up[k]) & (own >= down[k]))
            | (slanted & rising & (own > up_right[k]) & (own > down_left[k]))
            | (slanted & ~rising & (own > up_left[k]) & (own > down_right[k]))
        )
        marks[k] = (STRONG if own > strong else WEAK) if peak & (own > weak) else 0
    return result


@kernel
def _follow_edges(ridges: Array) -> Array:
    """Keep, as 1, the strong pixels and the weak ones that a chain of neighbours joins to them."""
    marks, width = ridges.reshape(ridges.size), ridges.shape[1]
    pending, count = np.empty(len(marks), np.uint32), 0
    # Without branches, which the processor could not predict.
    for k in range(len(marks)):
        pending[np.uint64(count)] = k
        count += marks[k] == STRONG
    done = 0
    while done < count:
        centre = np.int64(pending[done])
        for row in range(-1, 2):
            for column in range(-1, 2):
                neighbour = np.uint64(centre + row * width + column)
                joins = marks[neighbour] == WEAK
                marks[neighbour] += (STRONG - WEAK) * joins
                pending[np.uint64(count)] = neighbour
                count += joins
        done += 1
    for k in range(len(marks)):
        marks[k] = marks[k] == STRONG
    return ridges
