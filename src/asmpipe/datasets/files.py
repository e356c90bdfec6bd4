"""Finding images and other files under a folder."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from asmpipe.errors import InputError

Entry = Mapping[str, Any]
"""A dataset's block in config.yaml."""

IMAGE_SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".png", ".tif", ".tiff", ".webp", ".bmp", ".pgm", ".ppm", ".pnm"}
)
ANNOTATION_SUFFIXES = (".pts", ".asf", ".eye", ".pos", ".xml", ".csv", ".tsv")


@dataclass(frozen=True)
class Folder:
    """The files under `path` that its dataset reads, sorted."""

    path: Path
    images: list[Path]
    annotations: list[Path]
    boxes: list[Path]


def located(base: Path, path: object) -> Path:
    """Absolute, with links left as they are, so that names stay the ones that users know."""
    return Path(os.path.normpath(base.absolute() / Path(str(path)).expanduser()))


def is_image(path: Path) -> bool:
    return path.suffix.lower() in IMAGE_SUFFIXES


def images_under(folder: Path) -> list[Path]:
    """The images, then any subfolder that cannot be listed, to be reported as unreadable.

    Hidden files are passed over: macOS leaves a `._` twin beside each image on a drive.
    """
    unlisted: list[Path] = []
    return [*filter(is_image, walk(folder, set(), unlisted)), *unlisted]


def walk(
    folder: Path, skipped: set[str], unlisted: list[Path] | None = None, top: bool = True
) -> Iterator[Path]:
    """Follows links. `skipped` gains each folder on the way, which ends loops."""
    skipped.add(os.path.realpath(folder))
    try:
        with os.scandir(folder) as scan:
            entries = {entry.name: entry for entry in scan if not entry.name.startswith(".")}
    except OSError as error:
        if unlisted is not None and not top:
            unlisted.append(folder)
            return
        raise InputError(f"{folder}: cannot list the folder ({error.strerror})") from error
    is_earlier_run = "splits.csv" in entries and not {"cache", "logs"}.isdisjoint(entries)
    if not top and (is_earlier_run or "pyvenv.cfg" in entries):
        return
    for name, entry in sorted(entries.items()):
        if not entry.is_dir():
            # A link to nothing is kept, to be reported as unreadable.
            if entry.is_file() or entry.is_symlink():
                yield folder / name
        elif os.path.realpath(entry) not in skipped:
            yield from walk(folder / name, skipped, unlisted, top=False)
