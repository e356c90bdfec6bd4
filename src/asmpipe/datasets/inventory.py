"""A dataset's size and fingerprint, from its files' names and times alone."""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from asmpipe.datasets.files import Entry, Folder
from asmpipe.datasets.kinds import kind_of
from asmpipe.datasets.listing import list_dataset
from asmpipe.errors import InputError


@dataclass(frozen=True)
class Inventory:
    fingerprint: str
    images: int
    image_bytes: int
    has_boxes: bool


def take_inventory(name: str, entry: Entry, data: Path, ignore: Sequence[Path] = ()) -> Inventory:
    """The fingerprint changes when a file that ingest reads is changed, added or removed."""
    listing = list_dataset(entry, data, ignore)
    lit = listing.lit
    require_files(f"dataset {name}", entry, lit)
    images = [path for folder in listing.folders for path in folder.images]
    others = [path for folder in listing.folders for path in folder.annotations + folder.boxes]
    if listing.scheme_file:
        others.append(listing.scheme_file)
    states = {str(path): _state(path) for path in images + others}
    prefix = f"{lit.path}{os.sep}"
    relative = [(path.removeprefix(prefix), state) for path, state in states.items()]
    return Inventory(
        hashlib.sha256(ascii(relative).encode()).hexdigest(),
        len(images),
        sum(states[str(path)][0] for path in images),
        bool(lit.boxes) or any(map(_holds_boxes, lit.annotations)),
    )


def require_files(subject: str, entry: Entry, folder: Folder) -> None:
    """Refuse a missing or empty dataset, saying where to get it and where to put it."""
    if folder.images and folder.annotations:
        return
    lack = "has no annotation files" if folder.images else "has no images"
    raise InputError(
        f"{subject} {lack if folder.path.is_dir() else 'is missing'}. "
        f"{kind_of(entry).where_to_get} {folder.path}"
    )


def _state(path: Path) -> tuple[int, int, int]:
    try:
        status = path.stat()
    except OSError:
        return 0, 0, 0  # Ingest lists it among the unreadable files.
    # The change time shows an edit that kept the size and restored the modification time.
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _holds_boxes(path: Path) -> bool:
    """dlib's XML frames every face."""
    if path.suffix.lower() != ".xml" or not os.access(path, os.R_OK):
        return False
    with path.open("rb") as file:
        start = file.read(2**20).replace(b"\0", b"").lower()
    return b"<box" in start and b"<part" in start
