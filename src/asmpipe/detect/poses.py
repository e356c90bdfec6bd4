"""Square windows at any place, size and angle.

Poses are (k, 2) complex: a window's centre, measured from the image's top left corner, and the
vector along its top edge, whose length is its side and whose angle is its roll.
"""

import numpy as np

from asmpipe.arrays import Array
from asmpipe.detect.census import census
from asmpipe.detect.scaling import Octaves
from asmpipe.jit import kernel


def upright_boxes(poses: Array) -> Array:
    centres, sides = poses[:, 0], np.abs(poses[:, 1])
    return np.column_stack([centres.real - sides / 2, centres.imag - sides / 2, sides, sides])


def moved(poses: Array, moves: Array) -> Array:
    """`moves` are (k, 2) complex: a shift in window sides, and the logarithm of a zoom and turn."""
    centres, edges = poses.T
    return np.column_stack([centres + edges * moves[:, 0], edges * np.exp(moves[:, 1])])


def moves_between(poses: Array, targets: Array) -> Array:
    centres, edges = poses.T
    return np.column_stack([(targets[:, 0] - centres) / edges, np.log(targets[:, 1] / edges)])


def window_codes(octaves: Octaves, poses: Array, side: int) -> Array:
    """(k, side²) census codes of the windows. The image's edge repeats beyond it."""
    span = side + 2
    pixels = np.zeros((len(poses) * span + 2, span), np.uint8)
    for k, (centre, edge) in enumerate(poses.tolist()):
        halving, coarseness = octaves.finer_than(abs(edge) / side)
        _sample(halving, centre / coarseness, edge / side / coarseness, pixels[k * span :])
    # One transform of all the windows, stacked. The rows that straddle two are dropped.
    return census(pixels).reshape(len(poses), span * side)[:, : side**2].copy()


@kernel
def _sample(grey: Array, centre: complex, axis: complex, out: Array) -> None:
    """Fill the first square of `out` bilinearly. A step along its rows is `axis` in `grey`."""
    height, width = grey.shape
    span = out.shape[1]
    first = centre - (axis * (span - 1) + 1) * (0.5 + 0.5j)
    for row in range(span):
        for column in range(span):
            x = min(max(first.real + column * axis.real - row * axis.imag, 0.0), width - 1.0)
            y = min(max(first.imag + column * axis.imag + row * axis.real, 0.0), height - 1.0)
            left, top = int(x), int(y)
            across, down = x - left, y - top
            x0, x1 = np.uint64(left), np.uint64(min(left + 1, width - 1))
            y0, y1 = np.uint64(top), np.uint64(min(top + 1, height - 1))
            upper = grey[y0, x0] * (1 - across) + grey[y0, x1] * across
            lower = grey[y1, x0] * (1 - across) + grey[y1, x1] * across
            out[row, column] = int(upper + (lower - upper) * down + 0.5)


@kernel
def leaders(poses: Array, reach: float, ratio: float) -> Array:
    """For each of poses that come best first, the index of the one that leads its group.

    A pose follows the first leader that is within `reach` of the larger side and differs in size
    by less than `ratio`. With none such, it leads.
    """
    leader, count = np.empty(len(poses), np.int64), 0
    leading, sides = np.empty(len(poses), np.int64), np.empty(len(poses))
    for k in range(len(poses)):
        leader[k], sides[k] = k, abs(poses[k, 1])
        for g in leading[:count]:
            apart = poses[k, 0] - poses[g, 0]
            larger, smaller = max(sides[k], sides[g]), min(sides[k], sides[g])
            if apart.real**2 + apart.imag**2 < (reach * larger) ** 2 and larger < ratio * smaller:
                leader[k] = g
                break
        if leader[k] == k:
            leading[count] = k
            count += 1
    return leader
