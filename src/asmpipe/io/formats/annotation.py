"""What an annotation file says about one face, before its image is known."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from asmpipe.arrays import Array, Box
from asmpipe.shapes.schemes import Contour


@dataclass(frozen=True, eq=False)
class Annotation:
    """With neither `points` nor `eyes`, it only mentions the image."""

    where: str  # the file, and the line if it holds many faces
    image: str | None = None  # as written. None for the image that the file is named after
    points: Array | None = None  # (n, 2), NaN where hidden
    eyes: Array | None = None  # (2, 2), from the formats that hold nothing else
    box: Box | None = None
    subject: str = ""
    fractions: bool = False  # the points are shares of the image's width and height
    contours: tuple[Contour, ...] = ()
    names: tuple[str, ...] = ()  # of the points, where the file may leave some out or name them


def hide_placeholders(points: Array) -> Array:
    """Annotation tools write `0 0`, `-1 -1` or `-999` for a point that cannot be seen."""
    x, y = points[..., 0], points[..., 1]
    if points.min(initial=1) > 0:
        return points
    hidden = (x == y) & np.isin(x, (0, -1, -99)) | np.isin(points, (-999, -9999)).any(axis=-1)
    return np.where(hidden[..., None], np.nan, points)


def point_name(text: str) -> str:
    """`07` and `7` are the same point."""
    return (text.lstrip("0") or "0") if text.isdecimal() else text


def natural_order(names: Iterable[str]) -> list[str]:
    """Sorted with numbers by value, so that 2 comes before 10."""
    return sorted(names, key=lambda name: re.sub(r"\d+", lambda run: run[0].zfill(20), name))
