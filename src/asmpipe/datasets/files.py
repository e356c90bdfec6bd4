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
    {".jpg", ".jpeg", ".jfif", ".png", ".gif", ".tif", ".tiff", ".webp", ".bmp"}
    | {".heic", ".heif", ".avif", ".pgm", ".ppm", ".pnm"}
)
MAX_DEPTH = 64
ANNOTATION_SUFFIXES = (
    *(".pts", ".asf", ".eye", ".pos", ".xml", ".csv", ".tsv", ".xlsx"),
    *(".json", ".ljson", ".tps", ".txt"),
)
OVERLAY_SUFFIX = ".overlay.jpg"  # of the pictures that `asmpipe locate` draws


@dataclass(frozen=True)
class Folder:
    """The files under `path` that its dataset reads, sorted."""

    path: Path
    images: list[Path]
    annotations: list[Path]
    boxes: list[Path]
    others: list[Path]  # the files that it passes over


def located(base: Path, path: object) -> Path:
    """Absolute, with links left as they are, so that names stay the ones that users know."""
    return Path(os.path.normpath(base.absolute() / Path(str(path)).expanduser()))


def is_image(path: Path) -> bool:
    return path.suffix.lower() in IMAGE_SUFFIXES


def walk(
    folder: Path, skipped: set[str], unlisted: list[Path] | None = None, depth: int = 0
) -> Iterator[Path]:
    """Every file in order, following links. `skipped` gains each folder, which ends loops.

    Hidden files are passed over: macOS leaves a `._` twin beside each image on a drive, and
    Excel a `~$` twin beside an open workbook. So are results folders and virtual environments.
    """
    if depth > MAX_DEPTH:
        raise InputError(f"{folder.parents[MAX_DEPTH]}: folders are nested over {MAX_DEPTH} deep")
    skipped.add(os.path.realpath(folder))
    try:
        with os.scandir(folder) as scan:
            entries = {e.name: e for e in scan if not e.name.startswith((".", "~$"))}
    except OSError as error:
        if unlisted is None or not depth:
            raise InputError(f"{folder}: cannot list the folder ({error.strerror})") from error
        unlisted.append(folder)
        return
    is_earlier_run = "splits.csv" in entries and not {"cache", "logs"}.isdisjoint(entries)
    if depth and (is_earlier_run or "pyvenv.cfg" in entries):
        return
    for name, entry in sorted(entries.items()):
        # A link to nothing or to itself is kept, to be reported as unreadable.
        if (entry.is_symlink() and not os.path.exists(entry)) or entry.is_file():  # noqa: PTH110
            yield folder / name
        elif entry.is_dir() and os.path.realpath(entry) not in skipped:
            yield from walk(folder / name, skipped, unlisted, depth + 1)
