"""When the search of a level ends, by each paper's rule."""

from collections.abc import Sequence
from typing import Literal

from asmpipe.arrays import Array
from asmpipe.jit import kernel

Rule = Literal["candidates", "shape", "still"]
"""Marcel 2.1.3 ends a level when a share q of the new points lie in the central half of their
search profiles. Those may be the best `candidates`, or the points of the `shape` fitted to them.
Le and Vo 2.2 end it when the shape is `still` in two consecutive loops.
"""

INSIGNIFICANT = 1.0  # pixels of the level, the step between candidates. Le and Vo give no figure


def has_converged(
    rule: Rule, q: float, shapes: Sequence[Array], central: float, reach: int
) -> bool:
    """`shapes` are the level's start and each iteration's result.

    `central` is the share of the last best candidates that lay in the central half.
    """
    if rule == "candidates":
        return central >= q
    # The central candidates are whole steps from the landmark, so they span ±⌊reach / 2⌋.
    loops, distance = (1, float(reach // 2)) if rule == "shape" else (2, INSIGNIFICANT)
    return len(shapes) > loops and all(
        _share_within(shapes[-1 - back], shapes[-2 - back], distance) >= q for back in range(loops)
    )


@kernel
def _share_within(points: Array, others: Array, distance: float) -> float:
    near = 0
    for i in range(len(points)):
        dx, dy = points[i, 0] - others[i, 0], points[i, 1] - others[i, 1]
        near += dx * dx + dy * dy <= distance * distance + 1e-9
    return near / len(points)
