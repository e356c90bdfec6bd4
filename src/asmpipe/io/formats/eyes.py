"""Eye positions: `x y x y` for one image (`.eye`, `.pos`), or a list of `name x y x y`."""

from itertools import dropwhile
from pathlib import Path

import numpy as np

from asmpipe.errors import InputError
from asmpipe.io.formats.annotation import Annotation
from asmpipe.io.formats.text import is_number, number, read_lines
from asmpipe.problems import Problems


def read_eyes(path: Path, problems: Problems) -> list[Annotation]:
    """The eyes come ordered by x, since files differ in whose left they put first."""
    lines = list(dropwhile(lambda line: _is_title(line[1]), read_lines(path)))
    if not lines:
        raise InputError(f"{path}: no eye positions. Expected a line of x y x y")
    if len(lines) == 2 and all(len(fields) == 2 for _, fields in lines):
        lines = [(lines[0][0], lines[0][1] + lines[1][1])]
    annotations = []
    for where, fields in lines:
        name = " ".join(fields[:-4]) or None
        if len(fields) < 4 or (name is None and len(lines) > 1):
            expected = "an image's name and x y x y" if len(lines) > 1 else "x y x y"
            raise InputError(f"{where}: expected {expected}, found {' '.join(fields)[:60]!r}")
        annotations.append(Annotation(where, name))
        with problems.collect(cost=1):
            eyes = np.array([number(field, where) for field in fields[-4:]]).reshape(2, 2)
            annotations[-1] = Annotation(where, name, eyes=eyes[eyes[:, 0].argsort()])
    return annotations


def _is_title(fields: list[str]) -> bool:
    return not is_number(fields[0]) and sum(map(is_number, fields[-4:])) < 3
