"""The points that mean the same in two known schemes, by their numbers in iBUG's."""

from collections.abc import Sequence
from dataclasses import replace

from asmpipe.shapes.schemes import IBUG68, Scheme, span

_WFLW_INNER = (*span(33, 37), *span(42, 46), *span(51, 61), *span(63, 65), *span(67, 69))
_WFLW_INNER += (*span(71, 73), *span(75, 95))
_XM2VTS = {8: 7, 30: 67, 36: 27, 39: 29, 42: 34, 45: 32} | {point: point for point in span(48, 59)}

FROM_IBUG = {
    "ibug68": {point: point for point in range(68)},
    "xm2vts68": _XM2VTS,
    "muct76": _XM2VTS,
    "imm58": {8: 6, 36: 21, 39: 25, 42: 17, 45: 13, 48: 39, 51: 41, 54: 43, 57: 45},
    "wflw98": {8: 16} | dict(zip(span(17, 67), _WFLW_INNER, strict=True)),
}


def shared_points(names: Sequence[str]) -> tuple[Scheme, list[list[int]]]:
    """The scheme of the points that these schemes share, and those points in each of them."""
    shared = [point for point in range(68) if all(point in FROM_IBUG[name] for name in names)]

    def renumbered(points: Sequence[int]) -> tuple[int, ...]:
        return tuple(shared.index(point) for point in points if point in shared)

    assert IBUG68.mirror
    assert IBUG68.eyes
    contours = (replace(each, points=renumbered(each.points)) for each in IBUG68.contours)
    scheme = Scheme(
        f"shared by {' and '.join(dict.fromkeys(names))}",
        len(shared),
        tuple(contour for contour in contours if contour.points),
        renumbered([IBUG68.mirror[point] for point in shared]),
        (renumbered(IBUG68.eyes[0]), renumbered(IBUG68.eyes[1])),
    )
    return scheme, [[FROM_IBUG[name][point] for point in shared] for name in names]
