"""A table with a row a face: its image, any further columns, and an x and a y for each point."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from asmpipe.errors import InputError
from asmpipe.io.formats.annotation import (
    Annotation,
    differ_by_number,
    hide_placeholders,
    natural_order,
    point_name,
)
from asmpipe.io.formats.predictions import LEADING_COLUMNS, numbered_columns
from asmpipe.io.formats.text import column_name
from asmpipe.problems import Problems

IMAGE_COLUMNS = (
    *("image", "image_path", "image_file", "image_name", "img", "file", "filename", "file_name"),
    *("path", "filepath", "file_path", "photo", "picture", "name", "image_id"),
)
SUBJECT_COLUMNS = tuple(
    noun + suffix
    for noun in (
        *("subject", "subj", "person", "identity", "participant", "patient", "individual"),
        *("animal", "specimen", "speaker", "actor", "volunteer", "video", "clip"),
    )
    for suffix in ("_id", "id", "", "_name", "_no", "_number", "_code")
)
SUMMARY_ROWS = ("total", "totals", "grand total", "sum", "average", "mean")

_COORDINATE = re.compile(r"([xy])(?:_|(?=\d))(.+)|(.+)(?:_|(?<=\d))([xy])|(.+)_([xy])_?(\d+)")
_NUMBERED = re.compile(r"(p|pt|point|lm|landmark|kp|keypoint|part)?_?\d+")
_NOT_POINTS = re.compile(
    r"(b?box|rect|roi|crop|gaze|image).*|face|min|max|(face_)?cent(er|re|roid)|offset|scale|size"
)


def read_landmark_csv(
    path: Path, problems: Problems, subject_column: str | None = None
) -> list[Annotation]:
    """Nothing for a table of something else. Two empty cells hide a point."""
    from asmpipe.io.formats.spreadsheet import read_tables  # pandas loads slowly

    def number_columns(header: list[str]) -> list[int]:
        points = [column for pair in _point_columns(path, header).values() for column in pair]
        as_located = points and tuple(header[: len(LEADING_COLUMNS)]) == LEADING_COLUMNS
        return [*points, *range(1, len(LEADING_COLUMNS))] if as_located else points

    annotations = []
    for table in read_tables(path, number_columns):
        header = table.header
        names, taken = tuple(_point_columns(path, header)), set(number_columns(header))
        free = [title for column, title in enumerate(header) if title and column not in taken]
        extra = (title for title in free if _COORDINATE.fullmatch(title))
        problems.note_all("Columns that are not landmarks", extra)
        wanted = [column_name(subject_column)] if subject_column else SUBJECT_COLUMNS
        subject = next((title for title in wanted if title in free), None)
        if subject_column and not subject:
            raise InputError(
                f"{path}: subject_column is {subject_column!r}, which the header lacks"
            )
        image = _image_column(path, [title for title in free if title != subject])
        images = table.column(image)
        people = table.column(subject) if subject else [""] * len(images)
        further = {title: table.column(title) for title in free if title != image}
        shapes = table.numbers[:, : 2 * len(names)].reshape(-1, len(names), 2)
        leading = table.numbers[:, 2 * len(names) :].tolist()
        known = np.isfinite(shapes[..., 0]).astype(int) + np.isfinite(shapes[..., 1])
        halves, faceless = (known == 1).sum(axis=1), known.sum(axis=1) == 0
        if len(images) > 1 and images[-1].rstrip(":").lower() in SUMMARY_ROWS:
            problems.notes.append(f"Passed over the table's last row, {images[-1]}.")
            shapes = shapes[:-1]
        for row, points in enumerate(hide_placeholders(shapes)):
            where, name, fault = table.places[row], images[row], table.faults[row]
            if not fault and halves[row]:
                fault = f"point {np.argmax(known[row] == 1)} has only one of x and y"
            if fault or not name:
                problems.add(f"{where}: {fault or 'the row names no image'}", cost=1)
            if name:
                shape = None if fault or faceless[row] else points
                x, y, width, height, score = leading[row] or [np.nan] * 5
                box = (
                    (x, y, width, height)
                    if width > 0 and height > 0 and not np.isnan(x + y)
                    else None
                )
                score = None if np.isnan(score) else score
                columns = {title: cells[row] for title, cells in further.items()}
                annotations.append(
                    Annotation(
                        where,
                        name,
                        shape,
                        None,
                        box,
                        people[row],
                        names=names,
                        score=score,
                        columns=columns,
                    )
                )
    return annotations


def coordinate_columns(names: Sequence[str]) -> list[str]:
    """Such as `nose_x` and `nose_y`, or else `x0` and `y0` if those would not read back."""
    titles = [f"{name}_{axis}" for name in names for axis in "xy"]
    with suppress(InputError):
        pairs = _point_columns(Path(), list(map(column_name, titles))).values()
        in_order = [column for pair in pairs for column in pair] == list(range(len(titles)))
        if in_order and not all(map(str.isdecimal, names)):
            return titles
    return numbered_columns(len(names))


def _point_columns(path: Path, header: list[str]) -> dict[str, tuple[int, int]]:
    """Each point's x and y column. `x12`, `12_x` and `nose_x` are all understood.

    A table numbers its points or names them. Where it has both, the fewer are something else,
    such as `anchor_x` beside `x0` to `x67`, or a box's `x1` and `x2` beside `nose_x`.
    """
    numbered, named = list[tuple[str, str, int]](), list[tuple[str, str, int]]()
    for column, title in enumerate(header):
        if match := _COORDINATE.fullmatch(title):
            point = point_name(match[2] or match[3] or f"{match[5]}_{match[7]}")
            if not _NOT_POINTS.fullmatch(point):
                axis = match[1] or match[4] or match[6]
                (numbered if _NUMBERED.fullmatch(point) else named).append((point, axis, column))
    found = max(numbered, named, key=len)
    if len(found) < 4:
        return {}
    points: dict[str, dict[str, int]] = {}
    for point, axis, column in found:
        if points.setdefault(point, {}).setdefault(axis, column) != column:
            raise InputError(f"{path}: the header has the column {header[column]} twice")
    for point, axis, column in found:
        if len(points[point]) == 1:
            raise InputError(f"{path}: the column {header[column]} has no {'xy'.strip(axis)}")
    alike = differ_by_number(points)
    return {
        p: (points[p]["x"], points[p]["y"]) for p in (natural_order(points) if alike else points)
    }


def _image_column(path: Path, titles: list[str]) -> str:
    named = [title for title in IMAGE_COLUMNS if title in titles]
    if not named and len(titles) != 1:
        raise InputError(f"{path}: cannot tell which column names the images. Call it `image`")
    return (named or titles)[0]
