"""Resampling: `cut` shrinks a part of a photo without aliasing, and `warp` turns the result."""

import numpy as np

from asmpipe.arrays import Array
from asmpipe.jit import kernel, read_only

MOST_TAPS = 8  # a huge face is averaged from 8 × 8 samples a pixel, which bounds its cost
SHADES = 256  # to a grey level, in a packed image


def cut(grey: Array, centre: complex, step: float, side: int, width: int | None = None) -> Array:
    """(side, width or side) float32 means over squares of `step` pixels. The edge repeats."""
    return area_means(read_only(grey), centre.real, centre.imag, float(step), side, width or side)


def middle(side: int) -> complex:
    """The centre of a square image."""
    return complex(side - 1, side - 1) / 2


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
def area_means(grey: Array, x: float, y: float, step: float, height: int, width: int) -> Array:
    """`cut`, for kernels."""
    rows, row_shares = _taps(y, step, height, grey.shape[0])
    columns, column_shares = _taps(x, step, width, grey.shape[1])
    left, right = columns[0, 0], columns[-1, -1] + 1
    line = np.empty(grey.shape[1], np.float32)
    part = line[left:right]
    crop = np.zeros((height, width), np.float32)
    for i in range(height):
        for j in range(len(part)):
            part[j] = 0
        for tap in range(len(rows)):
            source, share = grey[rows[tap, i]][left:right], row_shares[tap, i]
            for j in range(len(part)):
                part[j] += share * np.float32(source[j])
        for tap in range(len(columns)):
            for j in range(width):
                crop[i, j] += column_shares[tap, j] * line[columns[tap, j]]
    return crop


@kernel
def halve(image: Array) -> Array:
    half = np.empty((image.shape[0] // 2, image.shape[1] // 2), np.float32)
    for y in range(half.shape[0]):
        upper, lower = image[2 * y], image[2 * y + 1]
        for x in range(half.shape[1]):
            total = upper[2 * x] + upper[2 * x + 1] + lower[2 * x] + lower[2 * x + 1]
            half[y, x] = np.float32(0.25) * total
    return half


@kernel
def pack(image: Array) -> Array:
    """Each pixel with its right, lower and diagonal neighbours in one word: one read, not four."""
    side = len(image)
    words, pairs = np.empty((side - 1, side - 1), np.uint64), np.empty((2, side - 1), np.uint32)
    for y in range(side):
        lower, upper = pairs[y & 1], pairs[1 - (y & 1)]
        for x in range(side - 1):
            here, right = image[y, x] * np.float32(SHADES), image[y, x + 1] * np.float32(SHADES)
            lower[x] = np.int32(here) | np.int32(right) << 16
        for x in range(side - 1 if y else 0):
            words[y - 1, x] = np.uint64(upper[x]) | np.uint64(lower[x]) << np.uint64(32)
    return words


@kernel
def warp(words: Array, step: complex, origin: complex, height: int, width: int) -> Array:
    """Bilinear samples of a packed image at origin + step·(x + iy). The edge repeats."""
    out, shares = np.empty((height, width), np.float32), np.empty((2, width), np.float32)
    index, read = np.empty(width, np.uint32), np.empty(width, np.uint64)
    flat, corners, side = words.reshape(words.size), read.view(np.uint16), np.uint32(len(words))
    zero, last = np.float32(0), np.float32(side - 0.001)
    dx, dy = np.float32(step.real), np.float32(step.imag)
    for y in range(height):
        u0, v0 = np.float32(origin.real - y * step.imag), np.float32(origin.imag + y * step.real)
        # Three loops, so that the two around the scattered reads vectorise.
        for x in range(width):
            u, v = u0 + np.float32(np.int32(x)) * dx, v0 + np.float32(np.int32(x)) * dy
            u, v = min(u, last) if u > zero else zero, min(v, last) if v > zero else zero
            index[x] = np.int32(v) * side + np.int32(u)
            shares[0, x], shares[1, x] = u - np.floor(u), v - np.floor(v)
        for x in range(width):
            read[x] = flat[index[x]]
        for x in range(width):
            upper, lower = np.float32(corners[4 * x]), np.float32(corners[4 * x + 2])
            upper += shares[0, x] * (np.float32(corners[4 * x + 1]) - upper)
            lower += shares[0, x] * (np.float32(corners[4 * x + 3]) - lower)
            out[y, x] = (upper + shares[1, x] * (lower - upper)) * np.float32(1 / SHADES)
    return out


@kernel
def turned_cut(grey: Array, centre: complex, step: complex, side: int) -> Array:
    """A square around `centre` whose rows run along `step`, without aliasing."""
    along = step * (1 / abs(step))
    around = int(side * (abs(along.real) + abs(along.imag))) // 2 * 2 + 2 + side % 2
    means = area_means(grey, centre.real, centre.imag, abs(step), around, around)
    origin = ((around - 1) - along * (side - 1)) * (0.5 + 0.5j)
    return warp(pack(means), along, origin, side, side)
