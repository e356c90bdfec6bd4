"""Telling known schemes by their geometry, since two of them have 68 points."""

from enum import Enum, auto

import numpy as np

from asmpipe.arrays import Array
from asmpipe.shapes.inference import mirror_error
from asmpipe.shapes.procrustes import shape_size
from asmpipe.shapes.schemes import SCHEMES, Scheme

KNOWN = {**SCHEMES}

# Mirror errors of a mean shape of size 1. Turned heads raise them, another order far more.
SAME_BELOW = 0.3
NEAR_BELOW = 0.45
PART_BELOW = 0.4
LONGEST_DETOUR = 2.2


class Likeness(Enum):
    SAME = auto()
    REFLECTED = auto()  # the scheme with left and right swapped
    NEAR = auto()  # too close to pass for another scheme, and too far to pass for this one
    OTHER = auto()


def likeness(scheme: Scheme, mean: Array) -> Likeness:
    """How well a known face scheme describes a mean shape of its size."""
    assert scheme.mirror is not None
    error = mirror_error(mean, scheme.mirror)
    if error > NEAR_BELOW:
        return Likeness.OTHER
    parts = scheme.parts()
    centres = {part: mean[points].mean(axis=0) for part, points in parts.items()}
    down = centres["mouth"] - centres["eyes"]
    depths = [centres[part] @ down for part in ("brows", "eyes", "nose", "mouth")]
    if (
        error > SAME_BELOW
        or depths != sorted(depths)
        or any(_part_error(mean, points, scheme.mirror) > PART_BELOW for points in parts.values())
        or any(_detour(mean[list(c.points)]) > LONGEST_DETOUR for c in scheme.contours)
    ):
        return Likeness.NEAR
    across = np.diff(scheme.eye_centres(mean), axis=0)[0]
    return Likeness.SAME if across[0] * down[1] > across[1] * down[0] else Likeness.REFLECTED


def _part_error(mean: Array, points: list[int], mirror: tuple[int, ...]) -> float:
    part = mean[points] / max(shape_size(mean[points]), 1e-9)
    return mirror_error(part, [points.index(mirror[point]) for point in points])


def _detour(line: Array) -> float:
    """A contour's length over that of the shortest tree through its points."""
    from scipy.sparse.csgraph import minimum_spanning_tree

    from asmpipe.shapes.inference import distances

    tree = minimum_spanning_tree(distances(line, line) + 1e-6).sum()
    return float(np.linalg.norm(np.diff(line, axis=0), axis=1).sum() / max(tree, 1e-6))
