"""Face boxes in CSV: `image,x,y,width,height`, with paths relative to the file."""

import os
from pathlib import Path

from asmpipe.arrays import Box
from asmpipe.errors import InputError
from asmpipe.io.formats.spreadsheet import cell_number, read_table
from asmpipe.problems import Problems

COLUMNS = ("image", "x", "y", "width", "height")


def read_boxes(path: Path) -> dict[Path, list[Box]]:
    """Each image's boxes, by its absolute path with `..` folded and links left as they are.

    A row with an empty box, as `locate` writes for an image with no face, gives no box.
    """
    table = read_table(path, lambda header: set(COLUMNS) <= set(header))
    if table is None:
        raise InputError(f"{path}: found no header with the columns {','.join(COLUMNS)}")
    if repeated := [name for name in COLUMNS if table.header.count(name) > 1]:
        raise InputError(f"{path}: the header has the column {repeated[0]} twice")
    image, *columns = (table.header.index(name) for name in COLUMNS)
    mark = table.decimal_mark(columns)
    boxes: dict[Path, list[Box]] = {}
    problems = Problems()
    for where, cells in table.rows:
        with problems.collect():
            table.check_width(where, cells)
            if not cells[image]:
                raise InputError(f"{where}: the row names no image")
            name = os.path.normpath(path.absolute().parent / cells[image].replace("\\", "/"))
            found = boxes.setdefault(Path(name), [])
            if any(cells[column] for column in columns):
                x, y, width, height = (cell_number(cells[c], mark, where) for c in columns)
                if min(width, height) <= 0:
                    raise InputError(f"{where}: a box needs a positive width and height")
                found.append((x, y, width, height))
    problems.raise_any()
    return boxes
