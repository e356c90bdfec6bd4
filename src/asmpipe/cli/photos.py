"""The images that `locate` was pointed at, and the names that its outputs give them."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from asmpipe.datasets.files import OVERLAY_SUFFIX, is_image, walk
from asmpipe.errors import InputError
from asmpipe.problems import counted, listed

FURTHER_FACE = re.compile(r"\.face\d+$", re.IGNORECASE)  # ends the stem of a second face's .pts


@dataclass(frozen=True, slots=True)
class InputImage:
    path: Path
    name: str  # relative to the listing's base
    stem: str  # of its outputs: the name without its extension, unless that could be another's
    size: tuple[int, int] | None = None  # the upright width and height, once they are known

    def seen_from(self, folder: Path) -> str:
        """The name for a tool that opens images relative to a file in `folder`."""
        return Path(os.path.relpath(self.path, folder)).as_posix()


@dataclass(frozen=True)
class ImageListing:
    base: Path  # the given folder, or the one that holds all the inputs
    images: list[InputImage]
    passed_over: str  # a count of the folders' other files, or empty if there are none


def list_images(inputs: Sequence[Path]) -> ImageListing:
    """A named file is always taken, so that one which is missing or no image gets its error."""
    taken: dict[Path, None] = {}
    seen: set[Path] = set()
    folders = []
    for given in (Path(os.path.normpath(path.absolute())) for path in inputs):
        if os.path.isdir(given):  # noqa: PTH112 (`Path.is_dir` raises for a long name)
            unlisted: list[Path] = []
            files = list(walk(given, set(), unlisted))
            images = (f for f in files if is_image(f) and not f.name.endswith(OVERLAY_SUFFIX))
            taken |= dict.fromkeys([*images, *unlisted])
            seen.update(files)
            folders.append(given)
        else:
            taken[given] = None
            folders.append(given.parent)
    passed_over = _by_extension(seen - taken.keys())
    if not taken:
        only = f", only {passed_over}" if passed_over else ""
        raise InputError(f"there are no images in {listed(inputs)}{only}")
    base = Path(os.path.commonpath(folders))
    return ImageListing(base, named_images(list(taken), base), passed_over)


def named_images(paths: Sequence[Path], base: Path) -> list[InputImage]:
    names = [path.relative_to(base).as_posix() for path in paths]
    stems = [name.removesuffix(path.suffix) for name, path in zip(names, paths, strict=True)]
    uses = Counter(text.casefold() for text in stems + names)
    return [
        InputImage(
            path, name, name if uses[stem.casefold()] > 1 or FURTHER_FACE.search(stem) else stem
        )
        for path, name, stem in zip(paths, names, stems, strict=True)
    ]


def _by_extension(files: set[Path]) -> str:
    kinds = Counter(
        OVERLAY_SUFFIX if file.name.endswith(OVERLAY_SUFFIX) else file.suffix.lower()
        for file in sorted(files)
    )
    counts = (f"{count:,} {kind or 'with no extension'}" for kind, count in kinds.most_common())
    return f"{counted(len(files), 'other file')} ({listed(counts)})" if files else ""
