"""The `data.yaml` in which Ultralytics describes a YOLO pose dataset."""

import os
from collections.abc import Iterable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from asmpipe.errors import InputError
from asmpipe.io.formats.annotation import point_name
from asmpipe.io.formats.yaml_file import read_yaml

FILE_NAMES = ("data.yaml", "data.yml", "dataset.yaml")


class DatasetYaml(NamedTuple):
    """The mappings are keyed by the number of a class, as text."""

    file: Path
    size: int  # points an object
    width: int  # numbers a point
    mirror: tuple[int, ...]
    labels: Mapping[str, str]
    names: Mapping[str, tuple[str, ...]]


def dataset_yaml_for(labels: Path) -> DatasetYaml | None:
    file = _file_for(labels)
    return _read(file, os.stat(file).st_ctime_ns) if file else None  # noqa: PTH116 (speed)


def yaml_files(annotations: Iterable[Path]) -> list[Path]:
    """The YAML files that reading these annotation files may also read."""
    one_a_folder = {file.parent: file for file in annotations if file.suffix.lower() == ".txt"}
    return sorted({Path(found) for file in one_a_folder.values() if (found := _file_for(file))})


def _file_for(labels: Path) -> str | None:
    """Beside the label file, or above `labels/train/` or `train/labels/`."""
    nested = any(folder.name.lower() == "labels" for folder in labels.parents[:2])
    for folder in labels.parents[: 3 if nested else 2]:
        for name in FILE_NAMES:
            if os.path.isfile(file := os.path.join(folder, name)):  # noqa: PTH113, PTH118 (speed)
                return file
    return None


@lru_cache(maxsize=16)
def _read(name: str, changed: int) -> DatasetYaml | None:
    """None for a file about something else. `changed` keeps an edited file out of the cache."""
    document = read_yaml(file := Path(name), as_text=True)
    if not isinstance(document, dict) or "kpt_shape" not in document:
        return None
    shape = _integers(document["kpt_shape"])
    if len(shape) != 2 or shape[0] < 1 or shape[1] not in (2, 3):
        raise InputError(f"{file}: kpt_shape must be the number of points, and then 2 or 3")
    size, width = shape
    mirror = _integers(flips := document.get("flip_idx"))
    if flips and (len(mirror) != size or max(mirror) >= size):
        raise InputError(f"{file}: flip_idx must give each of the {size} points a partner, from 0")
    labels = {key: str(label) for key, label in _by_class(document.get("names")).items()}
    classes = {label: key for key, label in labels.items()}
    names = {}
    for key, listed in _by_class(document.get("kpt_names")).items():
        own = tuple(point_name(str(n)) for n in listed) if isinstance(listed, list) else ()
        if len(own) != size or len(set(own)) != size:
            raise InputError(f"{file}: kpt_names must list {size} different names under each class")
        names[classes.get(key, key)] = own
    # Exporters write 0, 1, 2, … where nobody has said which points swap. That is no mirror map.
    swaps = mirror != tuple(range(size)) and all(mirror[m] == n for n, m in enumerate(mirror))
    return DatasetYaml(file, size, width, mirror if swaps else (), labels, names)


def _integers(values: Any) -> tuple[int, ...]:
    """Empty, unless `values` is a list of whole numbers."""
    texts = list(map(str, values)) if isinstance(values, list) else []
    whole = all(text.isdecimal() and len(text) < 10 for text in texts)
    return tuple(map(int, texts)) if whole else ()


def _by_class(values: Any) -> dict[str, Any]:
    """Classes come as a mapping from their numbers, or as a list."""
    if isinstance(values, list):
        return {str(number): value for number, value in enumerate(values)}
    return values if isinstance(values, dict) else {}
