"""Face boxes in CSV: `image,x,y,width,height`, with paths relative to the file."""

import math
import os
import re
from collections.abc import Iterable
from pathlib import Path

from asmpipe.arrays import Box
from asmpipe.errors import InputError
from asmpipe.io.formats.text import column_name, read_bytes
from asmpipe.problems import Problems

COLUMNS = ("image", "x", "y", "width", "height")

_PLAIN = re.compile(r"([\w./][\w./-]*),((?:-?\d{1,6}(?:\.\d+)?(?:,|$)){4})[\w.,-]*", re.ASCII)
_Row = tuple[str, str, list[float], str]  # where it is, the image, the box, and any fault


def read_boxes(path: Path) -> dict[Path, list[Box]]:
    """Each image's boxes, by its absolute path with `..` folded and links left as they are.

    A row with an empty box, as `locate` writes for an image with no face, gives no box.
    """
    boxes: dict[Path, list[Box]] = {}
    problems, folder = Problems(), path.absolute().parent
    for where, name, (x, y, width, height), fault in _plain_rows(path) or _rows(path):
        image = os.path.join(folder, name.replace("\\", "/"))  # noqa: PTH118, as it is far quicker
        found = boxes.setdefault(Path(os.path.normpath(image)), [])
        if fault or not name:
            problems.add(f"{where}: {fault or 'the row names no image'}")
        elif width > 0 and height > 0 and not math.isnan(x + y):
            found.append((x, y, width, height))
        elif not all(map(math.isnan, (x, y, width, height))):
            problems.add(f"{where}: a box needs a positive width and height, an x and a y")
    problems.raise_any()
    return boxes


def _plain_rows(path: Path) -> list[_Row]:
    """Those of a file as programs write it, which is read in far less time than pandas loads."""
    header, *lines = read_bytes(path).decode("latin-1").splitlines() or [""]
    rows = [_PLAIN.fullmatch(line) for line in lines]
    titles = list(map(column_name, header.split(",")))
    if tuple(titles[:5]) != COLUMNS or set(titles[5:]) & set(COLUMNS):
        return []
    if not all(row and row[0].count(",") == len(titles) - 1 for row in rows):
        return []
    return [
        (f"{path}, line {line}", row[1], list(map(float, row[2].split(",")[:4])), "")
        for line, row in enumerate(rows, 2)
        if row
    ]


def _rows(path: Path) -> Iterable[_Row]:
    from asmpipe.io.formats.spreadsheet import read_tables  # pandas would slow `locate`'s start

    table = next(read_tables(path, _box_columns), None)
    if table is None or any(table.header.count(name) > 1 for name in COLUMNS):
        raise InputError(f"{path}: found no header with the columns {','.join(COLUMNS)}, each once")
    return zip(
        table.places, table.column("image"), table.numbers.tolist(), table.faults, strict=True
    )


def _box_columns(header: list[str]) -> list[int]:
    return [header.index(name) for name in COLUMNS[1:]] if set(COLUMNS) <= set(header) else []
