"""`.pts`: an optional header, then `x y` a line, counted from 1 as iBUG counts them."""

import re
from pathlib import Path

import numpy as np

from asmpipe.arrays import Array
from asmpipe.errors import InputError
from asmpipe.io.formats.annotation import hide_placeholders
from asmpipe.io.formats.text import is_number, number, read_bytes, read_lines

# As programs write it, which is most files, and is read several times as fast.
_PLAIN = re.compile(
    r"version: *1\s+n_points: *(\d{1,9})\s+\{\s*\n"
    r"((?:-?\d{1,7}(?:\.\d*)? -?\d{1,7}(?:\.\d*)? *\r?\n)++)\}\s*"
)


def read_pts(path: Path) -> Array:
    """(n, 2) 0-based points, NaN where hidden."""
    if plain := _PLAIN.fullmatch(read_bytes(path).decode("latin-1")):
        declared: int | None = int(plain[1])
        points = np.array(plain[2].split(), float).reshape(-1, 2)
    else:
        declared, points = _typed_points(path)
    if not len(points):
        raise InputError(f"{path}: no points. Expected one line of x and y for each")
    if declared not in (None, len(points)):
        raise InputError(f"{path}: the header says {declared} points, but {len(points)} follow")
    return hide_placeholders(points) - 1


def _typed_points(path: Path) -> tuple[int | None, Array]:
    """The header's count and the points, however they are laid out."""
    declared, points = None, list[list[float]]()
    for where, line in read_lines(path):
        fields = [bare for field in line if (bare := field.strip("{}"))]
        if not fields:
            continue
        if count := re.fullmatch(r"n_?points\W*(\d{1,9})\W*", "".join(fields), re.IGNORECASE):
            declared = int(count[1])
        elif not points and len(fields) == 1 and re.fullmatch(r"\d{1,9}", fields[0]):
            declared = int(fields[0])
        elif points or is_number(fields[0]) or (len(fields) == 2 and _is_damaged(fields)):
            if len(fields) != 2:
                raise InputError(f"{where}: expected x and y, found {' '.join(fields)[:60]!r}")
            points.append([number(field, where) for field in fields])
    return declared, np.array(points)


def _is_damaged(fields: list[str]) -> bool:
    """A first point with a typing error, which must not pass for a title."""
    return is_number(fields[1]) and re.match(r"[+-]?\d", fields[0]) is not None


def format_pts(points: Array, origin: int = 1) -> str:
    """The file's text. A hidden point is written as `-1 -1`."""
    numbers = np.where(np.isnan(points), -1, points + origin).ravel().tolist()
    rows = "%.3f %.3f\n" * len(points) % tuple(numbers)
    return f"version: 1\nn_points: {len(points)}\n{{\n{rows}}}\n"
