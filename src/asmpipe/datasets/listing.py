"""Which files make up a dataset."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from asmpipe.datasets.files import Entry, Folder, is_image, located, walk
from asmpipe.datasets.kinds import Kind, kind_of
from asmpipe.errors import InputError

SCHEME_FILES = ("scheme.yaml", "scheme.yml")
BOXES_FILE = "boxes.csv"


@dataclass(frozen=True)
class Listing:
    lit: Folder
    darkened: Folder | None
    scheme_file: Path | None

    @property
    def folders(self) -> list[Folder]:
        return [self.lit, self.darkened] if self.darkened else [self.lit]


def list_dataset(entry: Entry, data: Path, ignore: Sequence[Path] = ()) -> Listing:
    kind, root = kind_of(entry), located(data, entry["root"])
    dark = located(data, entry["darkened"]) if entry.get("darkened") else None
    if dark and not dark.is_dir():
        if not kind.published:
            raise InputError(f"darkened: there is no folder {dark}")
        dark = None
    lit = _list_folder(kind, root, [*ignore, dark] if dark else ignore)
    if entry.get("annotations"):
        lit = Folder(
            root, lit.images, _chosen_annotations(kind, lit, entry["annotations"]), lit.boxes
        )
    darkened = _list_folder(kind, dark, [*ignore, root]) if dark else None
    return Listing(lit, darkened, _scheme_file(entry, root, data))


def _list_folder(kind: Kind, root: Path, ignore: Sequence[Path]) -> Folder:
    folder = Folder(root, [], [], [])
    skipped = {os.path.realpath(path) for path in ignore}
    for path in walk(root, skipped) if root.is_dir() else ():
        suffix = path.suffix.lower()
        if path.name.lower() == BOXES_FILE:
            folder.boxes.append(path)
        elif is_image(path) and kind.includes(path):
            folder.images.append(path)
        elif suffix in kind.suffixes and kind.includes(path):
            folder.annotations.append(path)
    return folder


def _chosen_annotations(kind: Kind, folder: Folder, choice: str) -> list[Path]:
    path = located(folder.path, choice)
    if path.is_file():
        return [path]
    if path.is_dir():
        chosen = _list_folder(kind, path, ()).annotations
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
