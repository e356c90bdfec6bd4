"""A chain of convolutions with 8-bit weights, each but the last one rectified."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from asmpipe.arrays import Array
from asmpipe.convnet.contrast import CHANNELS, ONE, contrast
from asmpipe.convnet.tile import LANES, LARGEST, PIXELS, convolve_tile
from asmpipe.jit import kernel


class ConvNet(NamedTuple):
    """The layers one after another, in the order that the kernel reads them."""

    sizes: Array  # (layers, 3): the filters' side, the stride and the output channels
    filters: Array
    gains: Array
    biases: Array


def quantised(weights: Array) -> tuple[Array, Array]:
    """Each unit's weights in 8 bits, and the gain that scales them back."""
    gains = np.abs(weights).reshape(len(weights), -1).max(axis=1) / 127 + np.float32(1e-20)
    return np.rint(weights.T / gains).T.astype(np.int8, order="C"), gains


def load_convnet(arrays: Mapping[str, Array]) -> ConvNet:
    """From `strides`, and each layer's `<k>/filters`, `<k>/gains` and `<k>/biases`.

    Filters are (outputs, rows, columns, inputs) int8, which the gains scale back.
    """
    sizes, parts, inputs = [], [], CHANNELS
    for k, stride in enumerate(arrays["strides"].tolist()):
        filters, gains, biases = (
            np.pad(array, [(0, -len(array) % LANES)] + [(0, 0)] * (array.ndim - 1))
            for array in (arrays[f"{k}/{name}"] for name in ("filters", "gains", "biases"))
        )
        side = filters.shape[1]
        # The kernel checks no bounds.
        shapes = (len(gains), side, side, inputs), gains.shape
        if (filters.shape, biases.shape) != shapes or side not in (1, 3) or stride < 1:
            raise ValueError(f"layer {k} of a network does not fit the one before")
        sizes.append((side, stride, inputs := len(filters)))
        blocks = filters.reshape(len(filters) // LANES, LANES, -1, 2).transpose(0, 2, 1, 3)
        # Half a unit makes the kernel's truncation a rounding.
        parts.append((blocks.ravel(), gains, biases * ONE + 0.5))
    kinds = np.int16, np.float32, np.float32
    joined = (
        np.concatenate(p, dtype=k) for p, k in zip(zip(*parts, strict=True), kinds, strict=True)
    )
    return ConvNet(np.array(sizes), *joined)


@kernel
def respond_to(network: ConvNet, image: Array) -> Array:
    """The (rows, columns, channels) outputs for a float32 image.

    Output (0, 0) is centred on pixel (0, 0), and the others are the strides' product apart.
    """
    values, taps, units = contrast(image), 0, 0
    for k in range(len(network.sizes)):
        side, stride, channels = network.sizes[k]
        end = units + channels
        layer = network.filters[taps:], network.gains[units:end], network.biases[units:end]
        taps, units = taps + side * side * values.shape[2] * channels, end
        values = _convolve(
            values, layer, side, stride, 0 if k + 1 < len(network.sizes) else -LARGEST
        )
    out = np.empty((len(values) - 2, values.shape[1] - 2, values.shape[2]), np.float32)
    for y in range(len(out)):
        for x in range(out.shape[1]):
            for c in range(out.shape[2]):
                out[y, x, c] = values[y + 1, x + 1, c] * np.float32(1 / ONE)
    return out


@kernel
def _convolve(
    values: Array, layer: tuple[Array, Array, Array], side: int, stride: int, floor: int
) -> Array:
    """Both the input and the output have a border of zeros."""
    height, width = (len(values) - 3) // stride + 1, (values.shape[1] - 3) // stride + 1
    channels, depth, inset = len(layer[1]), values.shape[2] // 2, 1 - side // 2
    out = np.zeros((height + 2, width + 2, channels), np.int16)
    pairs, line = values.reshape(-1).view(np.int32), values.shape[1] * depth
    starts, ends = np.zeros(PIXELS, np.int64), np.zeros(PIXELS, np.int64)
    y = x = 0
    for first in range(0, height * width, PIXELS):
        for k in range(PIXELS):
            starts[k] = (y * stride + inset) * line + (x * stride + inset) * depth
            ends[k] = ((y + 1) * (width + 2) + x + 1) * channels
            if first + k + 1 < height * width:  # the last tile repeats the last pixel
                y, x = (y, x + 1) if x + 1 < width else (y + 1, 0)
        convolve_tile(pairs, starts, (side, side * depth, line), layer, floor, out, ends)
    return out
