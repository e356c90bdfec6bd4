"""How boxes sit on faces: from landmarks to a box, and from one kind of box to another.

A placement (dx, dy, width, height) puts a box relative to a centre, in units of some size.
`usual_placement` learns one, and `place` applies it. A box's side is its longer side.
"""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from asmpipe.arrays import Array, Box
from asmpipe.errors import InputError

SAME_FRAMING = (0.0, 0.0, 1.0, 1.0)
BOX_LIMIT = 1e6  # pixels


def checked_box(box: Iterable[float]) -> Box:
    try:
        x, y, width, height = map(float, box)
    except (TypeError, ValueError):
        raise InputError(f"boxes is a list of (x, y, width, height), but holds {box!r}") from None
    if not (width >= 1 and height >= 1 and math.hypot(x, y, width, height) < BOX_LIMIT):
        raise InputError(
            f"the box {(x, y, width, height)} must be at least 1 px wide and high, "
            f"and within {BOX_LIMIT:,.0f} px"
        )
    return x, y, width, height


def box_centre(box: Box) -> complex:
    x, y, width, height = box
    return complex(x + (width - 1) / 2, y + (height - 1) / 2)


def bounds(shapes: Array) -> Array:
    """(..., 4): the box around each of (..., n, 2) shapes."""
    return np.concatenate([shapes.min(axis=-2), np.ptp(shapes, axis=-2) + 1], axis=-1)


def centres_and_sides(boxes: Array) -> tuple[Array, Array]:
    return boxes[:, :2] + (boxes[:, 2:] - 1) / 2, boxes[:, 2:].max(axis=1)


def place(
    centres: Array, sizes: Array, placement: Sequence[float], rolls: Array | float = 0.0
) -> Array:
    """(k, 4) boxes. Each offset turns with its roll, and the box itself stays upright."""
    scaled = sizes[:, None] * placement
    offsets = (scaled[:, 0] + 1j * scaled[:, 1]) * np.exp(1j * rolls)
    corners = centres + offsets[:, None].view(float) - (scaled[:, 2:] - 1) / 2
    return np.hstack([corners, scaled[:, 2:]])


def usual_placement(centres: Array, sizes: Array, boxes: Array) -> tuple[float, ...]:
    """The median placement of (k, 4) boxes: the inverse of `place`."""
    placements = np.hstack([centres_and_sides(boxes)[0] - centres, boxes[:, 2:]]) / sizes[:, None]
    return tuple(np.median(placements, axis=0).tolist())


def reframe(boxes: Array, placement: Sequence[float], rolls: Array | float = 0.0) -> list[Box]:
    return [tuple(box) for box in place(*centres_and_sides(boxes), placement, rolls).tolist()]


def intersection(a: Array, b: Array) -> Array:
    """(m, k): the area that each of (m, 4) boxes shares with each of (k, 4)."""
    a, b = a[:, None], b[None]
    ends = np.minimum(a[..., :2] + a[..., 2:], b[..., :2] + b[..., 2:])
    return np.maximum(ends - np.maximum(a[..., :2], b[..., :2]), 0).prod(axis=-1)


def overlap(a: Array, b: Array) -> Array:
    """(m, k): the intersection over the union of each of (m, 4) boxes with each of (k, 4)."""
    shared = intersection(a, b)
    return shared / (a[:, 2:].prod(axis=1)[:, None] + b[:, 2:].prod(axis=1) - shared)
