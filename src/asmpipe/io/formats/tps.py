"""TPS, as tpsDig writes it: `LM=n`, n lines of pixels with y from the bottom, then `IMAGE=`."""

import re
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np

from asmpipe.arrays import Array
from asmpipe.errors import InputError
from asmpipe.io.formats.annotation import Annotation, hide_placeholders
from asmpipe.io.formats.document import AnnotatedImage, Document, marked_points
from asmpipe.io.formats.text import fields_of, number, plain_numbers, read_text
from asmpipe.problems import Problems

_KEY = re.compile(r'[\s"]*([a-z]+3?)\s*=(.*)', re.IGNORECASE)


def read_tps(path: Path, problems: Problems) -> list[Annotation]:
    """`SCALE` turns pixels into lengths, and so is not applied. Curves are not landmarks."""
    records: list[tuple[str, dict[str, str], list[tuple[int, str]]]] = []
    key = ""
    for row, line in enumerate(read_text(path).splitlines(), 1):
        if "=" in line and (match := _KEY.match(line)):
            where, key = f"{path}, line {row}", match[1].upper()
            if key == "LM3":
                raise InputError(f"{where}: the landmarks are three-dimensional")
            if key == "LM":
                records.append((where, {}, []))
            if records:
                if key == "IMAGE" and key in records[-1][1]:
                    raise InputError(f"{where}: a second IMAGE= with no LM= before it")
                records[-1][1][key] = match[2].strip().strip('";,\t')
        elif key == "LM":
            records[-1][2].append((row, line))
    if not records:
        raise InputError(f"{path}: found no line such as LM=12")
    if any(keys.keys() & {"CURVES", "OUTLINES"} for _, keys, _ in records):
        problems.notes.append("The curves and outlines in TPS files are not read.")
    annotations = []
    for where, keys, lines in records:
        # A file of one specimen may be named after its image.
        name = keys.get("IMAGE") or (keys.get("ID") if len(records) > 1 else None)
        with problems.collect(cost=1):
            if not name and len(records) > 1:
                raise InputError(f"{where}: the specimen has no IMAGE= line")
            annotations.append(image := Annotation(where, name, y_up=True))
            points = _points(lines, path)
            if len(points) != number(keys["LM"], where):
                raise InputError(f"{where}: LM={keys['LM']}, but {len(points)} points follow")
            if len(points):
                annotations[-1] = replace(image, points=hide_placeholders(points))
    return annotations


def _points(lines: list[tuple[int, str]], path: Path) -> Array:
    """From numbered lines. Those that hold just two numbers are read all at once."""
    pairs = [line.split() for _, line in lines]
    words = list(chain.from_iterable(pairs))
    if set(map(len, pairs)) == {2} and (plain := plain_numbers(words)) is not None:
        return plain.reshape(-1, 2)
    split = ((row, fields_of(line.partition("#")[0])) for row, line in lines)
    return np.array([_point(f"{path}, line {row}", fields) for row, fields in split if fields])


def _point(where: str, fields: list[str]) -> Array:
    if len(fields) != 2:
        raise InputError(f"{where}: expected x and y, found {' '.join(fields)[:60]!r}")
    return np.array([np.nan] * 2 if "NA" in fields else [number(each, where) for each in fields])


class Tps(Document):
    """A hidden point is `-1 -1`, and an image with no object has `LM=0`, as in tpsDig."""

    suffix, relative = ".tps", True

    def entry(self, image: AnnotatedImage) -> str:
        assert image.size
        if re.search("[\0-\x1f\x85\u2028\u2029\ud800-\udfff]", image.name):
            raise InputError(f"{image.name!a} has a character that TPS cannot hold")
        text = ""
        for index, points in enumerate(list(map(marked_points, image.faces)) or [[]]):
            lines = (f"{x:.3f} {image.size[1] - y:.3f}\n" if v else "-1 -1\n" for x, y, v in points)
            name = f"{len(self.sizes)}_{index}" if index else len(self.sizes)
            text += f"LM={len(points)}\n{''.join(lines)}IMAGE={image.name}\nID={name}\n"
        return text
