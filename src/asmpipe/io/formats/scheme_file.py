"""A user's scheme in YAML: `contours`, `mirror`, `eyes` and `names`, each optional."""

import re
from pathlib import Path
from typing import Any

from asmpipe.errors import InputError
from asmpipe.io.formats.yaml_file import read_yaml
from asmpipe.shapes.schemes import Contour, span

_SPAN = re.compile(r"(\d{1,9})(?:-(\d{1,9}))?")


def read_scheme_file(path: Path, size: int) -> dict[str, Any]:
    """The fields of a `Scheme` of `size` points that the file sets."""
    document = read_yaml(path, as_text=True)
    try:
        readers = {
            "name": _name,
            "contours": _contours,
            "mirror": _mirror,
            "eyes": _eyes,
            "names": _names,
        }
        fields = _mapping(document, "the file", tuple(readers))
        return {key: readers[key](value, size) for key, value in fields.items()}
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def _mapping(value: Any, what: str, keys: tuple[str, ...]) -> dict[str, Any]:
    """The keys may be in any letter case."""
    if not isinstance(value, dict):
        raise InputError(f"{what} takes the keys {', '.join(keys)}")
    fields = {key.lower(): item for key, item in value.items()}
    if unknown := fields.keys() - keys:
        raise InputError(f"{what} takes the keys {', '.join(keys)}, not {min(unknown)}")
    if len(fields) < len(value):
        raise InputError(f"{what} has a key twice")
    return fields


def _is_none(value: Any) -> bool:
    return isinstance(value, str) and value.lower() in ("", "~", "null", "none", "no", "false")


def _name(value: Any, _size: int) -> str:
    if not isinstance(value, str) or not value:
        raise InputError("a name or a part must be a word")
    return value


def _names(value: Any, size: int) -> tuple[str, ...]:
    names = tuple(_name(item, size) for item in value) if isinstance(value, list) else ()
    if not len(set(names)) == len(names) == size:
        raise InputError(f"names must be a list of {size} different words")
    return names


def _points(value: Any, size: int, what: str) -> tuple[int, ...]:
    """From a list or a line of numbers and spans, such as `0-4, 9-7`."""
    items = value if isinstance(value, list) else [value]
    if not all(isinstance(item, str) for item in items):
        raise InputError(f"{what}: expected points, such as [0, 1, 2] or 0-2")
    points: list[int] = []
    for word in re.findall(r"[^\s,;]+", re.sub(r"\s*[-–]\s*", "-", ",".join(items))):
        ends = _SPAN.fullmatch(word)
        first, last = (int(ends[1]), int(ends[2] or ends[1])) if ends else (size, size)
        if max(first, last) >= size:
            raise InputError(f"{what}: {word[:20]!r} is not among the points 0 to {size - 1}")
        points += span(first, last)
    if not points or len(set(points)) < len(points):
        raise InputError(f"{what}: expected one or more points, each once")
    return tuple(points)


def _contours(value: Any, size: int) -> tuple[Contour, ...]:
    if not isinstance(value, list):
        raise InputError("contours must be a list, such as [{part: jaw, points: 0-12}]")
    contours = []
    for index, item in enumerate(value, 1):
        what = f"contour {index}"
        fields = _mapping(item, what, ("part", "points", "closed"))
        closed = fields.get("closed", "")
        if not _is_none(closed) and closed not in ("true", "True", "TRUE", "yes", "Yes", "YES"):
            raise InputError(f"{what}: closed is true or false")
        points = _points(fields.get("points", ""), size, what)
        contours.append(
            Contour(_name(fields.get("part", what), size), points, not _is_none(closed))
        )
    joined = {point for contour in contours for point in contour.points}
    return (*contours, *(Contour("other", (p,)) for p in range(size) if p not in joined))


def _sides(value: Any, size: int, what: str) -> tuple[tuple[int, ...], tuple[int, ...]]:
    if not isinstance(value, list) or len(value) != 2:
        raise InputError(f"{what}: expected two sides, such as [0-3, 7-4]")
    return _points(value[0], size, what), _points(value[1], size, what)


def _mirror(value: Any, size: int) -> tuple[int, ...] | None:
    if _is_none(value):
        return None
    if not isinstance(value, list):
        raise InputError("mirror must be a list of pairs, such as [[0, 12], [1-5, 11-7]], or false")
    partners: dict[int, int] = {}
    for index, item in enumerate(value, 1):
        ones, others = _sides(item, size, f"mirror pair {index}")
        if len(ones) != len(others):
            raise InputError(f"mirror pair {index}: its sides differ in length")
        for one, other in zip(ones + others, others + ones, strict=True):
            if partners.setdefault(one, other) != other:
                raise InputError(f"mirror: point {one} has two partners")
    return tuple(partners.get(point, point) for point in range(size))


def _eyes(value: Any, size: int) -> tuple[tuple[int, ...], tuple[int, ...]] | None:
    if _is_none(value):
        return None
    one, other = _sides(value, size, "eyes")
    if set(one) & set(other):
        raise InputError("eyes: the two eyes share a point")
    return one, other
