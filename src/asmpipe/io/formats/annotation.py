"""What an annotation file says about one face, before its image is known."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from asmpipe.arrays import Array, Box
from asmpipe.errors import InputError
from asmpipe.io.formats.text import number, plain_numbers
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
    fractions: bool = False  # the points and the box are shares of the image's width and height
    contours: tuple[Contour, ...] = ()
    mirror: tuple[int, ...] = ()  # each point's partner in a mirror image
    names: tuple[str, ...] = ()  # of the points, where the file may leave some out or name them
    omits_hidden: bool = False  # the file leaves hidden points out, so the names decide the order
    occluded: tuple[int, ...] = ()  # points that are covered, but were placed all the same
    y_up: bool = False  # the format counts y from the bottom
    size: tuple[int, int] | None = None  # of the image, where the file states it
    label: str = ""  # the kind of object
    score: float | None = None
    predicted: bool = False  # the format holds a model's output alone
    columns: Mapping[str, str] = field(default_factory=dict)  # whatever else its row says
    file: Path | None = None  # set where the image was not found


def coordinates(values: Any, where: str, width: int = 2, nulls: bool = False) -> Array:
    """Numbers or their texts, flat or in rows, as (n, width). With `nulls`, None hides a point."""
    cells = np.array(values, object)
    if not cells.size or cells.size % width or cells.shape[1:] not in ((), (width,)):
        raise InputError(f"{where}: expected {width} numbers for each point")
    if (plain := plain_numbers(cells.ravel().tolist())) is not None:
        return plain.reshape(-1, width)
    numbers = [np.nan if nulls and v is None else number(str(v), where) for v in cells.flat]
    rows = np.reshape(numbers, (-1, width))
    return np.where(np.isnan(rows).any(axis=1, keepdims=True), np.nan, rows)


def flagged_points(rows: Array, where: str) -> tuple[Array, tuple[int, ...]]:
    """From rows of x, y and COCO's flag: the points, and which of them are occluded."""
    flags = rows[:, 2]
    if ((flags < 0) | (flags > 2)).any():
        raise InputError(f"{where}: expected x, y and a visibility from 0 to 2 for each point")
    points = np.where(flags[:, None] > 0, hide_placeholders(rows[:, :2]), np.nan)
    return points, tuple(np.flatnonzero(flags == 1).tolist())


def sound_box(values: Any, where: str) -> Box | None:
    """From x, y, width and height. Tools write an empty or a flat box for none."""
    if not values:
        return None
    x, y, width, height = coordinates(values, f"{where}, box", 4)[0].tolist()
    return (x, y, width, height) if min(width, height) > 0 else None


def box_between(corners: Any) -> Box:
    points = np.reshape(corners, (-1, 2))
    return tuple(np.append(points.min(axis=0), np.ptp(points, axis=0)).tolist())


def stated_size(width: Any, height: Any) -> tuple[int, int] | None:
    sides = [re.fullmatch(r"\s*([1-9]\d{0,8})(\.0*)?\s*", str(side)) for side in (width, height)]
    return (int(sides[0][1]), int(sides[1][1])) if sides[0] and sides[1] else None


def hide_placeholders(points: Array) -> Array:
    """Annotation tools write `0 0`, `-1 -1` or `-999` for a point that cannot be seen."""
    x, y = points[..., 0], points[..., 1]
    if points.min(initial=1) > 0:
        return points
    hidden = (x == y) & np.isin(x, (0, -1, -99)) | np.isin(points, (-999, -9999)).any(axis=-1)
    return np.where(hidden[..., None], np.nan, points)


@lru_cache(maxsize=4096)
def point_name(text: str) -> str:
    """`07` and `7` are the same point. Nor do spacing and the way of storing an accent matter."""
    text = " ".join(unicodedata.normalize("NFC", text).split())
    return (text.lstrip("0") or "0") if text.isdecimal() else text


def natural_order(names: Iterable[str]) -> list[str]:
    """Sorted with numbers by value, so that 2 comes before 10."""
    return sorted(names, key=lambda name: re.sub(r"\d+", lambda run: run[0].zfill(20), name))


def differ_by_number(names: Iterable[str]) -> bool:
    """Such points go in their numbers' order, whatever the file's."""
    return len({re.sub(r"\d+", "", name) for name in names}) == 1
