"""The images that `locate` was pointed at, and the names that its outputs give them."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from asmpipe.datasets.files import images_under
from asmpipe.errors import InputError

OVERLAY_SUFFIX = ".overlay.jpg"


@dataclass(frozen=True, slots=True)
class Photo:
    path: Path
    name: str  # relative to the given folder, or to the one that holds all the inputs
    stem: str  # the name without its extension, unless another photo's would be the same


def list_photos(inputs: Sequence[Path]) -> list[Photo]:
    """A named file is always taken, so that one which is missing or no image gets its error."""
    given = [Path(os.path.normpath(path.absolute())) for path in inputs]
    base = os.path.commonpath([path if path.is_dir() else path.parent for path in given])
    paths = list(dict.fromkeys(p for path in given for p in _images_in(path)))
    if not paths:
        raise InputError(f"there are no images in {', '.join(map(str, inputs))}")
    names = [path.relative_to(base).as_posix() for path in paths]
    stems = [name.removesuffix(path.suffix) for name, path in zip(names, paths, strict=True)]
    uses = Counter(stem.casefold() for stem in stems)
    return [
        Photo(path, name, stem if uses[stem.casefold()] == 1 else name)
        for path, name, stem in zip(paths, names, stems, strict=True)
    ]


def _images_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    return [file for file in images_under(path) if not file.name.endswith(OVERLAY_SUFFIX)]
