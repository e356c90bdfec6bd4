"""The AAM-API's `.asf`, as in IMM: points as shares of the image's size, and how they connect."""

from pathlib import Path

import numpy as np

from asmpipe.errors import InputError
from asmpipe.io.formats.annotation import Annotation, hide_placeholders
from asmpipe.io.formats.text import is_number, number, read_lines
from asmpipe.shapes.schemes import Contour

COLUMNS = ("path", "type", "x", "y", "point", "from", "to")


def read_asf(path: Path) -> Annotation:
    declared, rows = None, list[list[float]]()
    for where, fields in read_lines(path):
        if declared is None:
            if len(fields) == 1 and is_number(fields[0]):
                declared = number(fields[0], where)
        elif len(rows) < declared or (len(fields) >= len(COLUMNS) and is_number(fields[2])):
            if len(fields) >= len(COLUMNS):
                rows.append([number(field, where) for field in fields[: len(COLUMNS)]])
            elif is_number(fields[0]):
                raise InputError(f"{where}: expected the columns {', '.join(COLUMNS)}")
    if not declared:
        raise InputError(f"{path}: found no line with the number of points")
    if len(rows) != declared:
        raise InputError(f"{path}: the header says {declared:g} points, but {len(rows)} follow")
    table = np.array(sorted(rows, key=lambda row: row[4]))
    paths, _, _, _, indices, _, following = table.T.astype(int).tolist()
    if indices != list(range(len(rows))):
        raise InputError(f"{path}: the points are not numbered 0 to {len(rows) - 1}, each once")
    lines: dict[int, list[int]] = {}
    for point, line in enumerate(paths):
        lines.setdefault(line, []).append(point)
    contours = tuple(
        Contour(
            f"path {line}", tuple(points), len(points) > 2 and following[points[-1]] == points[0]
        )
        for line, points in lines.items()
    )
    points = hide_placeholders(table[:, 2:4])
    return Annotation(str(path), points=points, fractions=True, contours=contours)
