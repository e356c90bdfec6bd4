"""Which files make up a dataset. Standard library only: the workflow asks at every start."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from asmpipe.errors import InputError

Entry = Mapping[str, Any]
"""A dataset's block in config.yaml."""

IMAGE_SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".png", ".tif", ".tiff", ".webp", ".bmp", ".pgm", ".ppm", ".pnm"}
)
TABLE_SUFFIXES = frozenset({".csv", ".tsv"})
ANNOTATION_SUFFIXES = frozenset({".pts", ".asf", ".eye", ".pos", ".xml"}) | TABLE_SUFFIXES
SCHEME_FILES = ("scheme.yaml", "scheme.yml")
BOXES_FILE = "boxes.csv"

IMM_NAME = re.compile(r"(\d\d)-\d[mf]", re.IGNORECASE)
XM2VTS_NAME = re.compile(r"(\d{3})_([1-4])_([lr]?[12])", re.IGNORECASE)
FOLDERS_OF_300W: dict[tuple[str, ...], str] = {
    ("lfpw", "trainset"): "",
    ("helen", "trainset"): "",
    ("lfpw", "testset"): "test",
    ("lfpw", "darkened"): "darkened",
}

# Of each kind of dataset, the annotations that it reads.
_SUFFIXES = {
    "demo": {".pts", ".pos", ".txt"},
    "xm2vts": {".pts", ".pos", ".txt"},
    "imm": {".asf"},
    "imm-random": {".asf"},
    "caltech": {".pts"},
    "300w": {".pts"},
    "bioid": {".eye"},
    "folder": ANNOTATION_SUFFIXES,
}


@dataclass(frozen=True)
class Folder:
    """The files under `path` that its dataset reads, sorted."""

    path: Path
    images: list[Path]
    annotations: list[Path]
    boxes: list[Path]


@dataclass(frozen=True)
class Listing:
    lit: Folder
    darkened: Folder | None
    scheme_file: Path | None

    @property
    def folders(self) -> list[Folder]:
        return [self.lit, self.darkened] if self.darkened else [self.lit]


def only_scores(entry: Entry) -> bool:
    """Whether the dataset trains nothing, and scores a model that was trained elsewhere."""
    return entry["kind"] == "bioid" or bool(entry.get("model"))


def located(base: Path, path: object) -> Path:
    """Absolute, with links left as they are, so that names stay the ones that users know."""
    return Path(os.path.normpath(base.absolute() / Path(str(path)).expanduser()))


def list_dataset(entry: Entry, data: Path, ignore: Sequence[Path] = ()) -> Listing:
    root = located(data, entry["root"])
    dark = located(data, entry["darkened"]) if entry.get("darkened") else None
    if dark and not dark.is_dir():
        if entry["kind"] == "folder":
            raise InputError(f"darkened: there is no folder {dark}")
        dark = None
    lit = _list_folder(entry, root, [*ignore, dark] if dark else ignore)
    if entry.get("annotations"):
        lit = Folder(root, lit.images, _chosen_annotations(lit, entry["annotations"]), lit.boxes)
    darkened = _list_folder(entry, dark, [*ignore, root]) if dark else None
    return Listing(lit, darkened, _scheme_file(entry, root, data))


def is_image(path: Path) -> bool:
    return path.suffix.lower() in IMAGE_SUFFIXES


def images_under(folder: Path) -> list[Path]:
    """The images, then any subfolder that cannot be listed, to be reported as unreadable.

    Hidden files are passed over: macOS leaves a `._` twin beside each image on a drive.
    """
    unlisted: list[Path] = []
    return [*filter(is_image, _walk(folder, set(), unlisted)), *unlisted]


def part_of_300w(path: Path) -> tuple[str, ...]:
    """A key of FOLDERS_OF_300W, if the file is in one of them."""
    return tuple(part.lower() for part in path.parts[-3:-1])


def _list_folder(entry: Entry, root: Path, ignore: Sequence[Path]) -> Folder:
    kind = entry["kind"]
    folder = Folder(root, [], [], [])
    skipped = {os.path.realpath(path) for path in ignore}
    for path in _walk(root, skipped) if root.is_dir() else ():
        suffix = path.suffix.lower()
        if path.name.lower() == BOXES_FILE:
            folder.boxes.append(path)
        elif is_image(path) and _belongs(kind, path):
            folder.images.append(path)
        elif suffix in _SUFFIXES[kind] and (suffix in (".txt", ".pos") or _belongs(kind, path)):
            folder.annotations.append(path)
    return folder


def _belongs(kind: str, path: Path) -> bool:
    """Downloads hold more than the protocols use."""
    if kind == "300w":
        return part_of_300w(path) in FOLDERS_OF_300W
    if kind in ("imm", "imm-random"):
        return IMM_NAME.fullmatch(path.stem) is not None
    return kind not in ("xm2vts", "demo") or XM2VTS_NAME.fullmatch(path.stem) is not None


def _walk(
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
            yield from _walk(folder / name, skipped, unlisted, top=False)


def _chosen_annotations(folder: Folder, choice: str) -> list[Path]:
    path = located(folder.path, choice)
    if path.is_file():
        return [path]
    if path.is_dir():
        chosen = _list_folder({"kind": "folder"}, path, ()).annotations
    else:
        chosen = [file for file in folder.annotations if file.match(choice)]
    if not chosen:
        raise InputError(f"annotations: nothing in {folder.path} matches {choice!r}")
    return chosen


def _scheme_file(entry: Entry, root: Path, data: Path) -> Path | None:
    scheme = str(entry.get("scheme") or "")
    if not scheme:
        candidates = [root / name for name in SCHEME_FILES]
        return next((path for path in candidates if path.is_file()), None)
    if not Path(scheme).suffix:
        return None
    for base in (root, data):
        if located(base, scheme).is_file():
            return located(base, scheme)
    raise InputError(f"scheme: there is no file {located(root, scheme)}")
