"""Square windows at any place, size and angle.

Poses are (k, 2) complex: a window's centre, and the vector along its top edge, whose length is
its side and whose angle is its roll.
"""

import numpy as np

from asmpipe.arrays import Array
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
