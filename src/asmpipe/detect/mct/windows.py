"""The census codes of square windows at any pose.

The sampler is this detector's own: released models depend on how it rounds.
"""

import numpy as np

from asmpipe.arrays import Array
from asmpipe.detect.mct.census import census
from asmpipe.geometry.pyramid import Octaves
from asmpipe.jit import kernel, read_only


def window_codes(octaves: Octaves, poses: Array, side: int) -> Array:
    """(k, side²) census codes of the windows. The image's edge repeats beyond it."""
    span = side + 2
    pixels = np.zeros((len(poses) * span + 2, span), np.uint8)
    chosen = [octaves.octave_for(abs(edge) / side) for edge in poses[:, 1].tolist()]
    poses, by_pose = np.ascontiguousarray(poses, complex), np.array(chosen)
    for octave in set(chosen):
        _sample_octave(read_only(octaves.halving(octave)), octave, by_pose, poses, pixels)
    # One transform of all the windows, stacked. The rows that straddle two are dropped.
    return census(pixels).reshape(len(poses), span * side)[:, : side**2].copy()


@kernel
def _sample_octave(halving: Array, octave: int, chosen: Array, poses: Array, out: Array) -> None:
    """Fill the squares, stacked in `out`, of the poses for which this octave was `chosen`."""
    span, coarseness = out.shape[1], 1 << octave
    for k in range(len(poses)):
        if chosen[k] == octave:
            axis = poses[k, 1] / (span - 2) / coarseness
            _sample(halving, poses[k, 0] / coarseness, axis, out[k * span :])


@kernel
def _sample(grey: Array, centre: complex, axis: complex, out: Array) -> None:
    """Fill the first square of `out` bilinearly. A step along its rows is `axis` in `grey`."""
    height, width = grey.shape
    span = out.shape[1]
    first = centre - (axis * (span - 1) + 1) * (0.5 + 0.5j)
    flat, last_x, last_y = grey.reshape(-1), width - 1, height - 1
    # Three passes, because the arithmetic of the first and last vectorises and the reads do not.
    places, shares = np.empty((3, span * span), np.uint32), np.empty((2, span * span), np.float32)
    for row in range(span):
        for column in range(span):
            x = min(max(first.real + column * axis.real - row * axis.imag, 0.0), float(last_x))
            y = min(max(first.imag + column * axis.imag + row * axis.real, 0.0), float(last_y))
            left, top, i = np.int32(x), np.int32(y), np.uint64(row * span + column)
            places[0, i] = top * width + left
            places[1, i], places[2, i] = left < last_x, width if top < last_y else 0
            shares[0, i], shares[1, i] = x - left, y - top
    corners = np.empty((4, span * span), np.uint8)
    for k in range(span * span):
        at, right, below = places[0, k], places[1, k], places[2, k]
        corners[0, k], corners[1, k] = flat[at], flat[at + right]
        corners[2, k], corners[3, k] = flat[at + below], flat[at + below + right]
    square = out.reshape(-1)
    for k in range(span * span):
        upper, lower = np.float32(corners[0, k]), np.float32(corners[2, k])
        upper += (np.float32(corners[1, k]) - upper) * shares[0, k]
        lower += (np.float32(corners[3, k]) - lower) * shares[0, k]
        square[k] = np.int32(upper + (lower - upper) * shares[1, k] + np.float32(0.5))
