"""YOLO pose: a `.txt` an image, with a line of class, box and points for each object.

All are shares of the image's size. The box is its centre, width and height.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np

from asmpipe.arrays import Array
from asmpipe.errors import InputError
from asmpipe.io.formats.annotation import (
    Annotation,
    coordinates,
    flagged_points,
    hide_placeholders,
    sound_box,
)
from asmpipe.io.formats.text import Line, is_number
from asmpipe.io.formats.yolo_yaml import DatasetYaml, dataset_yaml_for


def is_yolo(fields: list[str]) -> bool:
    shares = len(fields) >= 9 and all(map(is_number, fields[:9])) and is_number(fields[-1])
    return shares and float(fields[0]).is_integer() and all(0 <= float(f) <= 1 for f in fields[1:5])


def read_yolo(lines: list[Line], path: Path) -> list[Annotation]:
    described = dataset_yaml_for(path.absolute())
    return [_object(where, fields, described) for where, fields in lines]


def _object(where: str, fields: list[str], described: DatasetYaml | None) -> Annotation:
    if not is_yolo(fields):
        raise InputError(f"{where}: expected a class, a box and points, as shares of the image")
    numbers = coordinates(fields[1:], where, 1).ravel()
    centre, size, values = numbers[:2], numbers[2:4], numbers[4:]
    if described and len(values) != described.size * described.width:
        raise InputError(
            f"{where}: {len(values)} numbers follow the box, but kpt_shape in {described.file} "
            f"asks for {described.size} points of {described.width}"
        )
    width = described.width if described else _width(values, centre, size, where)
    occluded: tuple[int, ...] = ()
    if width == 2:
        points = hide_placeholders(values.reshape(-1, 2))
    elif _has_flags(values):
        points, occluded = flagged_points(values.reshape(-1, 3), where)
    else:
        raise InputError(f"{where}: expected each point as x y and 0, 1 or 2")
    if np.isnan(points).all():
        return Annotation(where)
    box = sound_box([*(centre - size / 2), *size], where)
    one = Annotation(where, None, points, box=box, fractions=True, occluded=occluded)
    if not described:
        return one
    kind = str(int(float(fields[0])))
    names, label = described.names.get(kind, ()), described.labels.get(kind, "")
    return replace(one, names=names, label=label, mirror=described.mirror)


def _has_flags(values: Array) -> bool:
    return len(values) % 3 == 0 and set(values[2::3].tolist()) <= {0, 1, 2}


def _width(values: Array, centre: Array, size: Array, where: str) -> int:
    """How many numbers a point has, where no `data.yaml` says."""
    if _has_flags(values):
        return 3
    points = hide_placeholders(values[: len(values) // 2 * 2].reshape(-1, 2))
    # Triples that end in a confidence, and polygons, would pass for pairs.
    outside = (np.abs(points - centre) > 0.65 * size).any(axis=1)
    thirds, others = values[2::3], np.delete(values, np.s_[2::3])
    confident = len(values) % 6 == 0 and np.median(thirds) > max(0.8, others.max())
    if len(values) % 2 or outside.mean() > 0.25 or confident:
        raise InputError(
            f"{where}: expected each point as x y inside the box, or as x y and 0, 1 or 2"
        )
    return 2
