"""Contours and a mirror map for points that come without a scheme.

Every function takes a mean shape from `generalised_procrustes`: centred, upright and of size 1.
"""

from collections.abc import Sequence

import numpy as np

from asmpipe.arrays import Array
from asmpipe.shapes.procrustes import align
from asmpipe.shapes.schemes import Contour

SYMMETRIC_RMS = 0.07
SYMMETRIC_WORST = 0.13
LONGEST_STEP = 2.0  # of a contour, over the steps beside it


def distances(one: Array, other: Array) -> Array:
    """(m, 2) and (k, 2) points to (m, k)."""
    return np.linalg.norm(one[:, None] - other, axis=-1)


def mirror_error(mean: Array, mirror: Sequence[int]) -> float:
    """The RMS distance from the shape to its relabelled mirror image, at best."""
    return float(np.sqrt(np.mean(_mirror_gaps(mean, mirror) ** 2)))


def _mirror_gaps(mean: Array, mirror: Sequence[int]) -> Array:
    return np.linalg.norm(align(mean[list(mirror)] * (-1, 1), mean) - mean, axis=1)


def infer_mirror(mean: Array) -> tuple[int, ...] | None:
    """Pair each point with its reflection, if the shape is symmetric about a roughly upright axis."""
    from scipy.optimize import linear_sum_assignment

    candidates = set()
    for angle in np.radians([0, -20, 20, -40, 40]):
        cos, sin = np.cos(angle), np.sin(angle)
        reflected = mean @ np.array([[-cos, sin], [sin, cos]])
        for _ in range(3):
            mirror = linear_sum_assignment(distances(mean, reflected) ** 2)[1]
            reflected = align(reflected, mean[np.argsort(mirror)])
        if (mirror[mirror] == np.arange(len(mean))).all():
            candidates.add((abs(angle), tuple(mirror.tolist())))
    for _, candidate in sorted(candidates):
        worst = _mirror_gaps(mean, candidate).max()
        if mirror_error(mean, candidate) < SYMMETRIC_RMS and worst < SYMMETRIC_WORST:
            return candidate
    return None


def infer_contours(mean: Array) -> tuple[Contour, ...]:
    """Join consecutive points, since annotators go along a line, until the order jumps."""
    contours: list[Contour] = []
    first = 0
    while first < len(mean):
        last, closed = _follow(mean, first)
        points = tuple(range(first, last + 1))
        part = f"points {first}–{last}" if last > first else "single points"
        contours.append(Contour(part, points, closed))
        first = last + 1
    return tuple(contours)


def _follow(mean: Array, first: int) -> tuple[int, bool]:
    """The last point of the contour that starts at `first`, and whether it closes."""
    steps = np.append(np.linalg.norm(np.diff(mean[first:], axis=0), axis=1), np.inf)
    for count, step in enumerate(steps):
        last = first + count
        usual = np.median(steps[:count]) if count else steps[min(1, len(steps) - 1)]
        gap = np.linalg.norm(mean[last] - mean[first])
        returned = count >= 3 and gap < 1.6 * usual and gap < 0.4 * steps[:count].sum()
        # A loop goes on while its next point lies between this one and its first.
        onward = np.linalg.norm(mean[min(last + 1, len(mean) - 1)] - mean[first])
        if returned and not (step < gap and 0.4 * usual < onward < gap):
            return last, True
        if not step <= LONGEST_STEP * usual or np.isinf(step) or _jumps_over_points(mean, last):
            break
    return last, False


def _jumps_over_points(mean: Array, point: int) -> bool:
    """Whether three or more other points lie between this one and the next."""
    one, other = mean[point], mean[point + 1]
    between = np.linalg.norm(mean - (one + other) / 2, axis=1) < 0.4 * np.linalg.norm(one - other)
    return bool(between.sum() >= 3)
