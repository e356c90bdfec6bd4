"""Telling known schemes by their geometry, since two of them have 68 points."""

from dataclasses import replace
from enum import Enum, auto

import numpy as np

from asmpipe.arrays import Array
from asmpipe.shapes.inference import distances, mirror_error
from asmpipe.shapes.procrustes import align, shape_size
from asmpipe.shapes.schemes import XM2VTS68, Contour, Scheme

# Errors of a mean shape over its size. Faces all turned one way reach 0.33, another scheme 0.56.
SAME_BELOW = 0.38
NEAR_BELOW = 0.47
CONTOUR_BELOW = 0.6
LONGEST_DETOUR = 1.7

MUCT_SIZE = 76


class Likeness(Enum):
    SAME = auto()
    REFLECTED = auto()  # the scheme with left and right swapped
    NEAR = auto()  # too close to pass for another scheme, and too far to pass for this one
    OTHER = auto()


def likeness(scheme: Scheme, mean: Array) -> Likeness:
    """How well a face scheme's mirror map, parts and contours describe a mean shape."""
    assert scheme.mirror is not None
    error = mirror_error(mean, scheme.mirror)
    if error > NEAR_BELOW:
        return Likeness.OTHER
    centres = {part: mean[points].mean(axis=0) for part, points in scheme.parts().items()}
    down = centres["mouth"] - centres["eyes"]
    depths = [centres[part] @ down for part in ("brows", "eyes", "nose", "mouth")]
    lines = [list(contour.points) for contour in scheme.contours if len(contour.points) > 3]
    partners = align(mean[list(scheme.mirror)] * (-1, 1), mean)
    if (
        error > SAME_BELOW
        or depths != sorted(depths)
        or any(_difference(mean[line], partners[line]) > CONTOUR_BELOW for line in lines)
        or any(_detour(mean[line]) > LONGEST_DETOUR for line in lines)
    ):
        return Likeness.NEAR
    across = np.diff(scheme.eye_centres(mean), axis=0)[0]
    return Likeness.SAME if across[0] * down[1] > across[1] * down[0] else Likeness.REFLECTED


def muct76(mean: Array) -> Scheme:
    """XM2VTS's 68 points and eight more on the eyelids, joined up where `mean` has them."""
    assert XM2VTS68.mirror is not None
    size, contours = XM2VTS68.size, list(XM2VTS68.contours)
    lids = [index for index, c in enumerate(contours) if c.part == "eyes" and c.closed]
    rings = {index: list(contours[index].points) for index in lids}
    for point in range(size, MUCT_SIZE):
        _, index, before = min(
            (_way_round(mean[[before, point, after]]), index, before)
            for index, ring in rings.items()
            for before, after in zip(ring, ring[1:] + ring[:1], strict=True)
        )
        rings[index].insert(rings[index].index(before) + 1, point)
    for index, ring in rings.items():
        contours[index] = Contour("eyes", tuple(ring), closed=True)
    # The two rings start at the outer corner and go over the top, so partners share a place.
    one, other = rings.values()
    mirror = [*XM2VTS68.mirror, *range(size, MUCT_SIZE)]
    for left, right in zip(one, other, strict=False):
        if min(left, right) >= size:
            mirror[left], mirror[right] = right, left
    return replace(
        XM2VTS68, name="muct76", size=MUCT_SIZE, contours=tuple(contours), mirror=tuple(mirror)
    )


def _way_round(corner: Array) -> float:
    """How much longer it is from the first of three points to the last by way of the second."""
    between = distances(corner, corner)
    return float(between[0, 1] + between[1, 2] - between[0, 2])


def _difference(*lines: Array) -> float:
    """Between two lines moved to one place and size. Turning one would hide that it is reversed."""
    one, other = ((line - line.mean(axis=0)) / max(shape_size(line), 1e-9) for line in lines)
    return float(shape_size(one - other))


def _detour(line: Array) -> float:
    """A contour's length over that of the shortest tree through its points."""
    # Prim's algorithm. SciPy's takes longer to import than a hundred images take to read.
    gaps, joined, tree = distances(line, line) + 1e-6, np.arange(len(line)) == 0, 0.0
    while not joined.all():
        reach = np.where(joined, np.inf, gaps[joined].min(axis=0))
        joined[reach.argmin()], tree = True, tree + reach.min()
    return float(np.linalg.norm(np.diff(line, axis=0), axis=1).sum() / tree)
