"""The text lists of WFLW and CelebA, with a line a face."""

import re
from pathlib import Path

from asmpipe.errors import InputError
from asmpipe.io.formats.annotation import Annotation, box_between, coordinates
from asmpipe.io.formats.text import Line, is_number
from asmpipe.problems import Problems

WFLW_NUMBERS = 2 * 98
WFLW_ATTRIBUTES = "pose", "expression", "illumination", "makeup", "occlusion", "blur"
WFLW_EXTRAS = 4 + len(WFLW_ATTRIBUTES)  # a box's corners come first


def is_wflw(fields: list[str]) -> bool:
    return len(fields) > WFLW_NUMBERS and is_number(fields[0]) and not is_number(fields[-1])


def read_wflw(lines: list[Line], file: Path, problems: Problems) -> list[Annotation]:
    """98 points, in some lists a box and attributes, and the image."""
    annotations = []
    for where, (*numbers, name) in lines:
        with problems.collect(cost=1):
            if len(numbers) not in (WFLW_NUMBERS, WFLW_NUMBERS + WFLW_EXTRAS):
                raise InputError(f"{where}: expected 196 or 206 numbers, then the image's name")
            pairs = coordinates(numbers, where)
            box = box_between(pairs[98:100]) if len(pairs) > 98 else None
            columns = dict(zip(WFLW_ATTRIBUTES, numbers[WFLW_NUMBERS + 4 :], strict=False))
            columns["list"] = file.name
            annotations.append(Annotation(where, name, pairs[:98], box=box, columns=columns))
    return annotations


def is_celeba(fields: list[str]) -> bool:
    """Whether this is the header, which names no column for the image."""
    return re.fullmatch(r"(?:(\w+)_x \1_y(?: |$)){2,}", " ".join(fields), re.I) is not None


def read_celeba(lines: list[Line], problems: Problems) -> list[Annotation]:
    """A header such as `lefteye_x lefteye_y …`, and lines of an image and its points."""
    header, annotations = lines[0][1], []
    names = tuple(title[:-2] for title in header[::2])
    for where, (name, *numbers) in (line for line in lines if line[1] != header):
        with problems.collect(cost=1):
            if len(numbers) != len(header):
                raise InputError(f"{where}: expected an image's name and {len(header)} numbers")
            annotations.append(Annotation(where, name, coordinates(numbers, where), names=names))
    return annotations
