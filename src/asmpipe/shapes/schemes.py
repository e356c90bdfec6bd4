"""Landmark schemes: which point is which, and how the points join up."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np

from asmpipe.arrays import Array


@dataclass(frozen=True)
class Contour:
    """Points in order along one line. Contours of the same `part` are scored together."""

    part: str
    points: tuple[int, ...]
    closed: bool = False


@dataclass(frozen=True)
class Scheme:
    """`mirror[i]` is the point that `i` becomes in a mirrored image.

    `eyes` holds the points whose mean is each eye's centre, the eye on the image's left first.
    Either is None where it is unknown or, for other objects than faces, meaningless.
    """

    name: str
    size: int
    contours: tuple[Contour, ...]
    mirror: tuple[int, ...] | None = None
    eyes: tuple[tuple[int, ...], tuple[int, ...]] | None = None
    names: tuple[str, ...] = field(default=(), compare=False)  # where the annotations gave any

    def point_names(self) -> tuple[str, ...]:
        """Points with no names go by their numbers, from 0."""
        return self.names or tuple(map(str, range(self.size)))

    def edges(self) -> list[tuple[int, int]]:
        """The contours as pairs of points, which labelling tools call a skeleton."""
        lines = (contour.points + contour.points[: contour.closed] for contour in self.contours)
        return [edge for line in lines for edge in pairwise(line)]

    def neighbours(self) -> Array:
        """(n, 2): the points before and after each on its first contour, or itself at an end."""
        result = np.repeat(np.arange(self.size), 2).reshape(-1, 2)
        for contour in reversed(self.contours):
            line = np.array(contour.points)
            padded = np.pad(line, 1, mode="wrap" if contour.closed else "edge")
            result[line] = np.column_stack([padded[:-2], padded[2:]])
        return result

    def parts(self) -> dict[str, list[int]]:
        parts: dict[str, set[int]] = {}
        for contour in self.contours:
            parts.setdefault(contour.part, set()).update(contour.points)
        return {part: sorted(points) for part, points in parts.items()}

    def eye_centres(self, shapes: Array) -> Array:
        """(..., n, 2) to (..., 2, 2). NaN where an eye has a hidden point, or there are no eyes."""
        if self.eyes is None:
            return np.full((*shapes.shape[:-2], 2, 2), np.nan)
        return np.stack([shapes[..., list(eye), :].mean(axis=-2) for eye in self.eyes], axis=-2)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> "Scheme":
        mirror, eyes = fields["mirror"], fields["eyes"]
        return cls(
            fields["name"],
            fields["size"],
            tuple(Contour(c["part"], tuple(c["points"]), c["closed"]) for c in fields["contours"]),
            tuple(mirror) if mirror else None,
            (tuple(eyes[0]), tuple(eyes[1])) if eyes else None,
            tuple(fields.get("names", ())),
        )


def contours_along(edges: Iterable[tuple[int, int]], size: int) -> tuple[Contour, ...]:
    """Lines that take each edge of a skeleton once. With no edges, there are none."""
    links: dict[int, set[int]] = {}
    for one, other in edges:
        if one != other and 0 <= one < size and 0 <= other < size:
            links.setdefault(one, set()).add(other)
            links.setdefault(other, set()).add(one)
    contours = []
    while starts := [point for point in links if links[point]]:
        line = [min(starts, key=lambda point: (len(links[point]) % 2 == 0, point))]
        while onward := links[line[-1]] - set(line[1:]):
            step = min(onward, key=lambda point: (point == line[0], point))
            links[line[-1]].remove(step)
            links[step].remove(line[-1])
            line.append(step)
            if step == line[0]:
                break
        points = tuple(dict.fromkeys(line))
        contours.append(Contour(f"points {points[0]}–{points[-1]}", points, line[0] == line[-1]))
    lone = (Contour("single points", (point,)) for point in range(size) if point not in links)
    return (*sorted(contours, key=lambda contour: contour.points), *lone) if links else ()


def span(first: int, last: int) -> tuple[int, ...]:
    """The points from `first` to `last`, both included, in either direction."""
    step = 1 if last >= first else -1
    return tuple(range(first, last + step, step))


def _mirror(size: int, *sides: tuple[Iterable[int], Iterable[int]]) -> tuple[int, ...]:
    mirror = list(range(size))
    for one_side, other_side in sides:
        for one, other in zip(one_side, other_side, strict=True):
            mirror[one], mirror[other] = other, one
    return tuple(mirror)


XM2VTS68 = Scheme(
    "xm2vts68",
    68,
    (
        Contour("jaw", span(0, 14)),
        Contour("brows", span(15, 20), closed=True),
        Contour("brows", span(21, 26), closed=True),
        Contour("eyes", span(27, 30), closed=True),
        Contour("eyes", span(32, 35), closed=True),
        Contour("eyes", (31,)),
        Contour("eyes", (36,)),
        Contour("nose", span(37, 45)),
        Contour("nose", (46, 67, 47)),
        Contour("mouth", span(48, 59), closed=True),
        Contour("mouth", (48, 60, 61, 62, 54, 63, 64, 65), closed=True),
        Contour("mouth", (66,)),
    ),
    _mirror(
        68,
        (span(0, 6), span(14, 8)),
        (span(15, 20), span(21, 26)),
        (span(27, 31), span(32, 36)),
        ((*span(37, 40), 46), (*span(45, 42), 47)),
        ((48, 49, 50, 59, 58, 60, 65), (54, 53, 52, 55, 56, 62, 63)),
    ),
    ((31,), (36,)),
)

IBUG68 = Scheme(
    "ibug68",
    68,
    (
        Contour("jaw", span(0, 16)),
        Contour("brows", span(17, 21)),
        Contour("brows", span(22, 26)),
        Contour("nose", span(27, 30)),
        Contour("nose", span(31, 35)),
        Contour("eyes", span(36, 41), closed=True),
        Contour("eyes", span(42, 47), closed=True),
        Contour("mouth", span(48, 59), closed=True),
        Contour("mouth", span(60, 67), closed=True),
    ),
    _mirror(
        68,
        (span(0, 7), span(16, 9)),
        (span(17, 21), span(26, 22)),
        ((31, 32), (35, 34)),
        (span(36, 41), (45, 44, 43, 42, 47, 46)),
        ((48, 49, 50, 59, 58, 60, 61, 67), (54, 53, 52, 55, 56, 64, 63, 65)),
    ),
    (span(36, 41), span(42, 47)),
)

IMM58 = Scheme(
    "imm58",
    58,
    (
        Contour("jaw", span(0, 12)),
        Contour("eyes", span(13, 20), closed=True),
        Contour("eyes", span(21, 28), closed=True),
        Contour("brows", span(29, 33)),
        Contour("brows", span(34, 38)),
        Contour("mouth", span(39, 46), closed=True),
        Contour("nose", span(47, 57)),
    ),
    _mirror(
        58,
        (span(0, 5), span(12, 7)),
        (span(13, 20), span(21, 28)),
        (span(29, 33), span(34, 38)),
        ((39, 40, 46), (43, 42, 44)),
        (span(47, 51), span(57, 53)),
    ),
    (span(21, 28), span(13, 20)),
)

WFLW98 = Scheme(
    "wflw98",
    98,
    (
        Contour("jaw", span(0, 32)),
        Contour("brows", span(33, 41), closed=True),
        Contour("brows", span(42, 50), closed=True),
        Contour("nose", span(51, 54)),
        Contour("nose", span(55, 59)),
        Contour("eyes", span(60, 67), closed=True),
        Contour("eyes", span(68, 75), closed=True),
        Contour("mouth", span(76, 87), closed=True),
        Contour("mouth", span(88, 95), closed=True),
        Contour("eyes", (96,)),
        Contour("eyes", (97,)),
    ),
    _mirror(
        98,
        (span(0, 15), span(32, 17)),
        (span(33, 41), (*span(46, 42), *span(50, 47))),
        ((55, 56), (59, 58)),
        ((*span(60, 67), 96), (*span(72, 68), *span(75, 73), 97)),
        ((76, 77, 78, 87, 86, 88, 89, 95), (82, 81, 80, 83, 84, 92, 91, 93)),
    ),
    (span(60, 67), span(68, 75)),
)

SCHEMES = {scheme.name: scheme for scheme in (XM2VTS68, IBUG68, IMM58, WFLW98)}
