"""Face boxes in CSV: `image,x,y,width,height`, with paths relative to the file."""

import os
from pathlib import Path

import numpy as np

from asmpipe.arrays import Box
from asmpipe.errors import InputError
from asmpipe.problems import Problems

COLUMNS = ("image", "x", "y", "width", "height")


def read_boxes(path: Path) -> dict[Path, list[Box]]:
    """Each image's boxes, by its absolute path with `..` folded and links left as they are.

    A row with an empty box, as `locate` writes for an image with no face, gives no box.
    """
    from asmpipe.io.formats.spreadsheet import read_tables  # pandas would slow `locate`'s start

    header, rows = next(read_tables(path, _box_columns), ([], []))
    if any(header.count(name) != 1 for name in COLUMNS):
        raise InputError(f"{path}: found no header with the columns {','.join(COLUMNS)}, each once")
    boxes: dict[Path, list[Box]] = {}
    problems, folder = Problems(), path.absolute().parent
    for row in rows:
        name = row.text["image"].replace("\\", "/")
        found = boxes.setdefault(Path(os.path.normpath(folder / name)), [])
        x, y, width, height = row.numbers.tolist()
        if row.fault or not name:
            problems.add(f"{row.where}: {row.fault or 'the row names no image'}")
        elif width > 0 and height > 0 and not np.isnan(x + y):
            found.append((x, y, width, height))
        elif not np.isnan(row.numbers).all():
            problems.add(f"{row.where}: a box needs a positive width and height, an x and a y")
    problems.raise_any()
    return boxes


def _box_columns(header: list[str]) -> list[int]:
    return [header.index(name) for name in COLUMNS[1:]] if set(COLUMNS) <= set(header) else []
