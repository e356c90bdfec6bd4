"""Which files make up a dataset, and its size and fingerprint from their names and times."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from asmpipe.datasets.annotations import read_entry_file
from asmpipe.datasets.faces import stable_hash
from asmpipe.datasets.files import OVERLAY_SUFFIX, Entry, Folder, is_image, located, walk
from asmpipe.datasets.kinds import Kind, kind_of
from asmpipe.errors import InputError
from asmpipe.io.formats.yolo_yaml import yaml_files
from asmpipe.problems import Problems, listed


@dataclass(frozen=True)
class Inventory:
    fingerprint: str
    images: int
    image_bytes: int
    has_boxes: bool
    files: Mapping[str, Path] = field(default_factory=dict)  # all that ingest reads, by name


def take_inventory(name: str, entry: Entry, data: Path, ignore: Sequence[Path] = ()) -> Inventory:
    """The fingerprint changes when a file that ingest reads is changed, added or removed."""
    folders = list_folders(f"dataset {name}", entry, data, ignore)
    lit = folders[0]
    images = [path for folder in folders for path in folder.images]
    others = [path for folder in folders for path in folder.annotations + folder.boxes]
    others += yaml_files(others)
    states = {path: _state(path) for path in [*images, *others, scheme_file(entry, data)] if path}
    files = {str(path).removeprefix(f"{lit.path}{os.sep}"): path for path in states}
    relative = [(name, states[path]) for name, path in files.items()]
    has_boxes = bool(lit.boxes) or _hold_boxes(lit.annotations, entry)
    image_bytes = sum(states[path][0] for path in images)
    return Inventory(stable_hash(ascii(relative)), len(images), image_bytes, has_boxes, files)


def list_folders(title: str, entry: Entry, data: Path, ignore: Sequence[Path]) -> list[Folder]:
    """The dataset's root, then its darkened folder if it has one. `title` is for messages."""
    kind, root = kind_of(entry), located(data, entry["root"])
    dark = [located(data, entry["darkened"])] if entry.get("darkened") else []
    if dark and not dark[0].is_dir() and not kind.published:
        raise InputError(f"darkened: there is no folder {dark[0]}")
    lit = list_folder(kind, root, [*ignore, *dark])
    if entry.get("annotations"):
        lit.annotations[:] = chosen_annotations(kind, lit, entry["annotations"])
    if not (lit.images and lit.annotations):
        lack = "has no annotation files that can be read" if lit.images else "has no images"
        found = f" Found: {_examples(lit.others)}." if lit.others else ""
        lack = lack if root.is_dir() else "is missing"
        raise InputError(f"{title} {lack}.{found} {kind.where_to_get} {root}")
    return [lit, *(list_folder(kind, path, [*ignore, root]) for path in dark if path.is_dir())]


def scheme_file(entry: Entry, data: Path) -> Path | None:
    root, scheme = located(data, entry["root"]), entry.get("scheme")
    if not scheme:
        return next(filter(Path.is_file, [root / "scheme.yaml", root / "scheme.yml"]), None)
    if not Path(scheme).suffix:
        return None
    if found := next(filter(Path.is_file, [located(root, scheme), located(data, scheme)]), None):
        return found
    raise InputError(f"scheme: there is no file {located(root, scheme)}")


def list_folder(kind: Kind, root: Path, ignore: Sequence[Path]) -> Folder:
    folder = Folder(root, [], [], [], [])
    for path in walk(root, set(map(os.path.realpath, ignore))) if root.is_dir() else ():
        if path.name.lower() == "boxes.csv":
            folder.boxes.append(path)
        elif not kind.includes(path) or path.name.endswith(OVERLAY_SUFFIX):
            folder.others.append(path)
        elif is_image(path):
            folder.images.append(path)
        elif path.suffix.lower() in kind.suffixes:
            folder.annotations.append(path)
        else:
            folder.others.append(path)
    return folder


def chosen_annotations(kind: Kind, folder: Folder, choice: str) -> list[Path]:
    path = located(folder.path, choice)
    if path.is_file():
        return [path]
    if path.is_dir():
        folder, choice = list_folder(kind, path, ()), "*"
    if chosen := [file for file in folder.annotations if file.match(choice)]:
        return chosen
    found = _examples(folder.annotations + folder.others) or "images only"
    raise InputError(
        f"annotations: {folder.path / choice} matches no file that can be read. Found: {found}"
    )


def _examples(files: list[Path]) -> str:
    """One name for each type of file."""
    first = {file.suffix: file.name for file in reversed(files)}
    counts = Counter(file.suffix for file in files).most_common()
    return listed(first[kind] + (f" and {n - 1:,} like it" if n > 1 else "") for kind, n in counts)


def _state(path: Path) -> tuple[int, int, int]:
    try:
        status = path.stat()
    except OSError:
        return 0, 0, 0  # Ingest lists it among the unreadable files.
    # The change time shows an edit that kept the size and restored the modification time.
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _hold_boxes(files: list[Path], entry: Entry) -> bool:
    """Whether the formats that can give a start box give one for each of their faces."""
    boxed = False
    for file in (file for file in files if file.suffix.lower() in (".xml", ".json", ".txt")):
        with suppress(InputError):  # ingest reports it
            for face in read_entry_file(file, entry, Problems()):
                if face.points is None or face.predicted:
                    continue
                if face.box is None:
                    return False
                boxed = True
    return boxed
