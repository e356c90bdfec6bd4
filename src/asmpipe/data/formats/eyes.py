"""Eye positions: `x y x y` for one image (`.eye`, `.pos`), or a list of `name x y x y`."""

from pathlib import Path

import numpy as np

from asmpipe.data.formats.annotation import Annotation
from asmpipe.data.formats.text import is_number, number, read_lines
from asmpipe.data.problems import Problems
from asmpipe.errors import InputError


def read_eyes(path: Path) -> list[Annotation]:
    """The eyes come ordered by x, since files differ in whose left they put first."""
    lines = read_lines(path)
    while lines and _is_title(lines[0][1]):
        del lines[0]
    if not lines:
        raise InputError(f"{path}: no eye positions. Expected a line of x y x y")
    if len(lines) == 2 and all(len(fields) == 2 for _, fields in lines):
        lines = [(lines[0][0], lines[0][1] + lines[1][1])]
    annotations, problems = [], Problems()
    for where, fields in lines:
        with problems.collect():
            annotations.append(_annotation(where, fields))
            if annotations[-1].image is None and len(lines) > 1:
                raise InputError(f"{where}: in a list, each line starts with its image's name")
    problems.raise_any()
    return annotations


def _is_title(fields: list[str]) -> bool:
    return not is_number(fields[0]) and sum(map(is_number, fields[-4:])) < 3


def _annotation(where: str, fields: list[str]) -> Annotation:
    if len(fields) < 4:
        raise InputError(f"{where}: expected x y x y, found {' '.join(fields)[:60]!r}")
    eyes = np.array([number(field, where) for field in fields[-4:]]).reshape(2, 2)
    if (eyes[0] == eyes[1]).all():
        raise InputError(f"{where}: the two eyes are at the same place")
    return Annotation(where, " ".join(fields[:-4]) or None, eyes=eyes[eyes[:, 0].argsort()])
