"""A CSV with a row a face: its image, any further columns, and an x and a y for each point."""

import re
from pathlib import Path

import numpy as np

from asmpipe.arrays import Array
from asmpipe.errors import InputError
from asmpipe.io.formats.annotation import Annotation, hide_placeholders, natural_order, point_name
from asmpipe.io.formats.spreadsheet import cell_numbers, column_name, read_table
from asmpipe.problems import Problems

IMAGE_COLUMNS = (
    *("image", "image_path", "image_file", "image_name", "img", "file", "filename", "file_name"),
    *("path", "filepath", "file_path", "photo", "picture", "name", "image_id"),
)
SUBJECT_COLUMNS = ("subject", "subject_id", "person", "person_id", "identity")

_COORDINATE = re.compile(r"([xy])(?:_|(?=\d))(.+)|(.+)(?:_|(?<=\d))([xy])|(.+)_([xy])_?(\d+)")
_NOT_POINTS = re.compile(r"b?box.*|face|rect|roi|min|max")


def read_landmark_csv(
    path: Path, problems: Problems, subject_column: str | None = None
) -> list[Annotation] | None:
    """None for a table of something else. Two empty cells, `0,0` or `-1,-1` hide a point."""
    table = read_table(path, lambda header: len(_coordinate_columns(header)) >= 4)
    if table is None:
        return None
    pairs = _point_columns(path, table.header)
    columns = [column for pair in pairs.values() for column in pair]
    subject = _subject_column(path, table.header, subject_column)
    image = _image_column(path, table.header, [*columns, subject])
    mark = table.decimal_mark(columns)
    annotations, names = [], tuple(pairs)
    for where, cells in table.rows:
        name = cells[image] if image < len(cells) else ""
        points = person = None
        with problems.collect():
            table.check_width(where, cells)
            for column in (image, subject):
                if column is not None and not cells[column]:
                    raise InputError(f"{where}: the column {table.header[column]} is empty")
            points = _points([cells[column] for column in columns], mark, where)
            person = None if subject is None else cells[subject]
        if name:
            annotations.append(Annotation(where, name, points, subject=person, names=names))
    return annotations


def _coordinate_columns(header: list[str]) -> list[tuple[int, str, str]]:
    """Each one's index, axis and point: `x12`, `12_x` and `nose_x` are all understood."""
    found = []
    for column, title in enumerate(header):
        if match := _COORDINATE.fullmatch(title):
            point = match[2] or match[3] or f"{match[5]}_{match[7]}"
            if not _NOT_POINTS.fullmatch(point):
                found.append((column, match[1] or match[4] or match[6], point_name(point)))
    return found


def _point_columns(path: Path, header: list[str]) -> dict[str, tuple[int, int]]:
    """Points that differ only by number go in its order, and others in the columns' order."""
    points: dict[str, dict[str, int]] = {}
    for column, axis, point in _coordinate_columns(header):
        if points.setdefault(point, {}).setdefault(axis, column) != column:
            raise InputError(f"{path}: the header has the column {header[column]} twice")
    for axes in points.values():
        if len(axes) == 1:
            lone = header[next(iter(axes.values()))]
            raise InputError(f"{path}: the column {lone} has no {'y' if 'x' in axes else 'x'}")
    numbered = len({re.sub(r"\d+", "", point) for point in points}) == 1
    order = natural_order(points) if numbered else list(points)
    return {point: (points[point]["x"], points[point]["y"]) for point in order}


def _subject_column(path: Path, header: list[str], wanted: str | None) -> int | None:
    names = [column_name(wanted)] if wanted else SUBJECT_COLUMNS
    column = next((header.index(name) for name in names if name in header), None)
    if wanted and column is None:
        raise InputError(f"{path}: subject_column is {wanted!r}, which the header lacks")
    return column


def _image_column(path: Path, header: list[str], taken: list[int | None]) -> int:
    free = [column for column, title in enumerate(header) if column not in taken and title]
    named = [column for name in IMAGE_COLUMNS for column in free if header[column] == name]
    if not named and len(free) != 1:
        raise InputError(f"{path}: cannot tell which column names the images. Call it `image`")
    return (named or free)[0]


def _points(cells: list[str], mark: str | None, where: str) -> Array | None:
    if not any(cells):
        return None
    points = np.reshape(cell_numbers(cells, mark, where), (-1, 2))
    if (halves := np.flatnonzero(np.isnan(points).sum(axis=1) == 1)).size:
        raise InputError(f"{where}: point {halves[0]} has only one of x and y")
    return hide_placeholders(points)
