"""Contours and a mirror map for points that come without a scheme.

Every function takes a mean shape from `generalised_procrustes`: centred, upright and of size 1.
"""

from collections.abc import Sequence

import numpy as np

from asmpipe.arrays import Array, as_complex, as_points
from asmpipe.shapes.procrustes import align
from asmpipe.shapes.schemes import Contour

SYMMETRIC_RMS = 0.07
SYMMETRIC_WORST = 0.13
LONGEST_STEP = 1.9  # of a contour, over its usual step
SHARPEST_TURN = np.radians(100)
MOST_UNEVEN = 0.55
ENDS_TRIED = 30  # for the loop that starts at a point


def distances(one: Array, other: Array) -> Array:
    """(m, 2) and (k, 2) points to (m, k)."""
    return np.linalg.norm(one[:, None] - other, axis=-1)


def mirror_error(mean: Array, mirror: Sequence[int]) -> float:
    """The RMS distance from the shape to its relabelled mirror image, at best."""
    return float(np.sqrt(np.mean(_mirror_gaps(mean, mirror) ** 2)))


def mirror_lean(mean: Array, mirror: Sequence[int]) -> float:
    """How far the shape's axis of symmetry is from upright, in degrees."""
    shape = as_complex(mean)
    return abs(float(np.angle(-(shape * shape[list(mirror)]).sum(), deg=True))) / 2


def _mirror_gaps(mean: Array, mirror: Sequence[int]) -> Array:
    return np.linalg.norm(align(mean[list(mirror)] * (-1, 1), mean) - mean, axis=1)


def infer_mirror(mean: Array) -> tuple[int, ...] | None:
    """Pair each point with its reflection, if the shape is symmetric about an upright axis."""
    from scipy.optimize import linear_sum_assignment
    from scipy.spatial import KDTree

    # A reflection in an axis that leans by θ is the upright one, turned by 2θ.
    turns = np.radians(np.arange(-90, 91, 2))
    reflections = as_points(-as_complex(mean).conj() * np.exp(1j * turns)[:, None])
    gaps = KDTree(mean).query(reflections)[0].mean(axis=1)
    # Of a regular shape's several axes, the most upright.
    reflected = reflections[np.argmin(gaps + 0.01 * np.abs(turns))]
    for _ in range(3):
        mirror = linear_sum_assignment(distances(mean, reflected) ** 2)[1]
        reflected = align(reflected, mean[np.argsort(mirror)])
    symmetric = (
        (mirror[mirror] == np.arange(len(mean))).all()
        and mirror_error(mean, mirror) < SYMMETRIC_RMS
        and _mirror_gaps(mean, mirror).max() < SYMMETRIC_WORST
    )
    return tuple(mirror.tolist()) if symmetric else None


def infer_contours(mean: Array) -> tuple[Contour, ...]:
    """Join consecutive points, since schemes number along a line, until it closes or jumps."""
    line = as_complex(mean)
    contours, first = [], 0
    while first < len(line):
        loop = _loop_length(line[first:])
        points = tuple(range(first, first + (loop or _open_length(line[first:]))))
        part = f"points {first}–{points[-1]}" if len(points) > 1 else "single points"
        contours.append(Contour(part, points, closed=loop > 0))
        first += len(points)
    return tuple(contours)


def _loop_length(line: Array) -> int:
    """How many of the first points go once around most evenly, or 0 if none do."""
    steps, gaps = np.abs(np.diff(line)), np.abs(line[1:] - line[0])
    counts = np.flatnonzero(gaps < 1.3 * np.maximum.accumulate(steps)) + 2
    rings = [(_unevenness(line[:count]), int(count)) for count in counts[counts > 3][:ENDS_TRIED]]
    cost, count = min(rings, default=(np.inf, 0))
    return count if cost < MOST_UNEVEN else 0


def _unevenness(ring: Array) -> float:
    """Of a polygon: the spread of its sides' log lengths, and how far it is from convex."""
    sides = np.roll(ring, -1) - ring
    lengths, turns = np.abs(sides) + 1e-9, np.angle(np.roll(sides, -1) * sides.conj())
    if abs(round(turns.sum() / (2 * np.pi))) != 1 or lengths.max() > LONGEST_STEP * lengths.mean():
        return np.inf
    return float(np.log(lengths).std() + np.abs(turns).sum() / (2 * np.pi) - 1)


def _open_length(line: Array) -> int:
    """How many points come before the first long step or sharp turn."""
    steps = np.diff(line)
    for index, step in enumerate(steps):
        before, after = steps[max(index - 2, 0) : index], steps[index + 1 : index + 4]
        usual = np.abs(before if index else after).max(initial=0)
        turn = abs(np.angle(step * before[-1].conj())) if index else 0
        if abs(step) > LONGEST_STEP * usual or turn > SHARPEST_TURN:
            return index + 1
    return len(line)
