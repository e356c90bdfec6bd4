"""What the networks see of an image: two kinds of local contrast, which light barely changes."""

import numpy as np

from asmpipe.arrays import Array
from asmpipe.jit import kernel

ONE = 256  # the whole number that stands for 1, in every layer's input and output
CHANNELS = 2
RADIUS = 5  # of the square that a pixel is compared with


@kernel
def contrast(image: Array) -> Array:
    """(h + 2, w + 2, 2) int16 of a float32 image, with a border of zeros.

    Both channels are a pixel's difference from the mean around it. The first is over the
    brightness there. The second is over the usual difference there, so it shows faint detail.
    """
    height, width = image.shape
    mean = _box_mean(image)
    sizes = np.empty_like(mean)
    for y in range(height):
        for x in range(width):
            sizes[y, x] = abs(image[y, x] - mean[y, x])
    usual = _box_mean(sizes)
    out = np.zeros((height + 2, width + 2, CHANNELS), np.int16)
    limit = np.float32(2.5 * ONE)
    for y in range(height):
        row = out[y + 1, 1:].reshape(-1)
        for x in range(width):
            light = abs(mean[y, x])
            difference = image[y, x] - light
            row[2 * x] = np.int16(limit * difference / (abs(image[y, x]) + light + np.float32(1)))
            floor = np.float32(0.03) * light + np.float32(0.1)
            faint = np.float32(0.7 * ONE) * difference / (abs(usual[y, x]) + floor)
            row[2 * x + 1] = np.int16(min(max(faint, -limit), limit))
    return out


@kernel
def _box_mean(image: Array) -> Array:
    """The edge repeats."""
    height, width = image.shape
    out = np.empty((height, width), np.float32)
    line = np.zeros(width + 2 * RADIUS, np.float32)
    sums = line[RADIUS : RADIUS + width]
    for y in range(-RADIUS - 1, RADIUS):
        row = image[min(max(y, 0), height - 1)]
        for x in range(width):
            sums[x] += row[x]
    for y in range(height):
        entering, leaving = image[min(y + RADIUS, height - 1)], image[max(y - RADIUS - 1, 0)]
        for x in range(width):
            sums[x] += entering[x] - leaving[x]
        for k in range(RADIUS):
            line[k], line[RADIUS + width + k] = sums[0], sums[width - 1]
        for x in range(width):
            total = np.float32(0)
            for k in range(2 * RADIUS + 1):
                total += line[x + k]
            out[y, x] = total * np.float32(1 / (2 * RADIUS + 1) ** 2)
    return out
