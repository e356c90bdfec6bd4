"""DeepLabCut's CSV of labels, headed by rows of scorer, individuals, bodyparts and coords."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from asmpipe.errors import InputError
from asmpipe.io.formats.annotation import Annotation, point_name
from asmpipe.problems import Problems


def read_deeplabcut(path: Path, problems: Problems) -> list[Annotation]:
    """Nothing for another table. Each individual is an object, and empty cells hide a point."""
    from asmpipe.io.formats.spreadsheet import read_tables  # pandas loads slowly

    annotations = []
    for table in read_tables(path, _coordinate_columns):
        columns = _coordinate_columns(table.header)
        titles = {row[0].lower(): row + [""] * len(table.header) for row in table.above if row}
        parts, blank = titles.get("bodyparts"), [""] * len(table.header)
        individuals = defaultdict[str, dict[str, dict[str, int]]](dict)
        for index, column in enumerate(columns):
            owner, part = titles.get("individuals", blank)[column], (parts or blank)[column]
            individuals[owner].setdefault(point_name(part), {})[table.header[column]] = index
        points = [point for each in individuals.values() for point in each.values()]
        if 2 * len(points) != len(columns) or any(len(point) != 2 for point in points):
            raise InputError(f"{path}: each of the bodyparts needs one x and one y column")
        # DeepLabCut keeps the points that belong to no animal under this name.
        if len(individuals) > 1:
            problems.note_all("Bodyparts of no individual", individuals.pop("single", ()))
        paths = table.cells.iloc[:, : columns[0]].to_numpy()
        for where, path_parts, numbers, fault in zip(
            table.places, paths, table.numbers, table.faults, strict=True
        ):
            name = "/".join(filter(None, map(str.strip, path_parts)))
            if not name or name.isdecimal():
                raise InputError(f"{where}: the row names no image, as the labels' rows do")
            annotations.append(Annotation(where, name))
            for each in individuals.values():
                shape = numbers[[[point["x"], point["y"]] for point in each.values()]]
                if fault or (np.isnan(shape).sum(axis=1) == 1).any():
                    problems.add(f"{where}: {fault or 'a point has only one of x and y'}", cost=1)
                elif not np.isnan(shape).all():
                    annotations.append(Annotation(where, name, shape, names=tuple(each)))
    return annotations


def _coordinate_columns(header: list[str]) -> list[int]:
    found = [column for column, title in enumerate(header) if title in ("x", "y")]
    return found if header[:1] == ["coords"] else []
