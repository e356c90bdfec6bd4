"""Face boxes in CSV: `image,x,y,width,height`, with paths relative to the file."""

import math
import os
from pathlib import Path

from asmpipe.arrays import Box
from asmpipe.errors import InputError
from asmpipe.problems import Problems

COLUMNS = ("image", "x", "y", "width", "height")


def read_boxes(path: Path) -> dict[Path, list[Box]]:
    """Each image's boxes, by its absolute path with `..` folded and links left as they are.

    A row with an empty box, as `locate` writes for an image with no face, gives no box.
    """
    from asmpipe.io.formats.spreadsheet import read_tables  # pandas would slow `locate`'s start

    table = next(read_tables(path, _box_columns), None)
    if table is None or any(table.header.count(name) > 1 for name in COLUMNS):
        raise InputError(f"{path}: found no header with the columns {','.join(COLUMNS)}, each once")
    boxes: dict[Path, list[Box]] = {}
    problems, folder = Problems(), path.absolute().parent
    rows = zip(
        table.places, table.column("image"), table.numbers.tolist(), table.faults, strict=True
    )
    for where, name, (x, y, width, height), fault in rows:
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


def _box_columns(header: list[str]) -> list[int]:
    return [header.index(name) for name in COLUMNS[1:]] if set(COLUMNS) <= set(header) else []
