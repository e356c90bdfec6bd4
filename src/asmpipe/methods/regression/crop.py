"""The square around a face that the cascade works in, at one scale whatever the image's."""

import math

import numpy as np

from asmpipe.arrays import Array, Box
from asmpipe.jit import kernel, read_only

SPAN = 96  # pixels of the crop across a typical face
SIDE = 168
MIDDLE = complex(SIDE - 1, SIDE - 1) / 2
MOST_TAPS = 8  # a huge face is averaged from 8 × 8 samples a pixel, which bounds its cost


def box_frame(box: Box) -> tuple[complex, float]:
    """A box's centre, and the side of a square of its area."""
    x, y, width, height = box
    return complex(x + (width - 1) / 2, y + (height - 1) / 2), math.sqrt(width * height)


def cut(grey: Array, centre: complex, step: float, side: int = SIDE) -> Array:
    """(side, side) float32 means over squares of `step` pixels. The image's edge repeats."""
    return _resample(read_only(grey), centre.real, centre.imag, float(step), side)


@kernel
def _taps(centre: float, step: float, side: int, length: int) -> tuple[Array, Array]:
    """The source pixels of each output pixel along one axis, and their shares, as (taps, side)."""
    width = max(step, 1.0)
    stride = np.ceil(width / (MOST_TAPS - 1))
    count = min(int(np.ceil(width / stride)) + 1, MOST_TAPS)
    pixels, shares = np.empty((count, side), np.uint32), np.empty((count, side), np.float32)
    for i in range(side):
        low = (centre + (i - (side - 1) / 2) * step - width / 2) / stride + 0.5
        high = low + width / stride
        for tap in range(count):
            cell = np.floor(low) + tap
            shares[tap, i] = max(min(cell + 1, high) - max(cell, low), 0.0) * stride / width
            pixels[tap, i] = min(max(cell * stride, 0.0), length - 1.0)
    return pixels, shares


@kernel
def _resample(grey: Array, x: float, y: float, step: float, side: int) -> Array:
    rows, row_shares = _taps(y, step, side, grey.shape[0])
    columns, column_shares = _taps(x, step, side, grey.shape[1])
    left, right = columns[0, 0], columns[-1, -1] + 1
    line = np.empty(grey.shape[1], np.float32)
    part = line[left:right]
    crop = np.zeros((side, side), np.float32)
    for i in range(side):
        for j in range(len(part)):
            part[j] = 0
        for tap in range(len(rows)):
            source, share = grey[rows[tap, i]][left:right], row_shares[tap, i]
            for j in range(len(part)):
                part[j] += share * np.float32(source[j])
        for tap in range(len(columns)):
            for j in range(side):
                crop[i, j] += column_shares[tap, j] * line[columns[tap, j]]
    return crop
