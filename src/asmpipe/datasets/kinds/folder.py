"""A user's own folder of images and annotations."""

import re

from asmpipe.datasets.annotations import Annotated
from asmpipe.datasets.faces import Dataset
from asmpipe.datasets.files import ANNOTATION_SUFFIXES, Entry, Folder
from asmpipe.datasets.grouped_split import grouped_split
from asmpipe.datasets.kinds.base import Kind
from asmpipe.problems import counted

DEFAULT_SHARES = (65, 15, 20)

_MIRRORED_IN_MUCT = re.compile(r"ir\d{3}[q-z][a-e]-[fm].")


class OwnFolder(Kind):
    name = "folder"
    where_to_get = "Put the images and their landmarks (.pts, .asf, dlib's XML or a CSV) in"
    suffixes = ANNOTATION_SUFFIXES
    published = False
    unique_names = False

    def excuse_gaps(self, folder: Folder, found: Annotated, entry: Entry) -> list[str]:
        notes = []
        if found.missing and entry.get("annotations") and found.faces:
            images = counted(len(found.missing), "image")
            notes.append(f"Left out {images} that `annotations` does not cover.")
            found.missing = []
        surplus = [a for a in found.surplus if not _MIRRORED_IN_MUCT.fullmatch(a.image or "")]
        if mirrored := len(found.surplus) - len(surplus):
            notes.append(f"Left out {counted(mirrored, 'row')} for MUCT's mirrored images.")
        found.surplus = surplus
        return notes

    def assign(
        self, dataset: Dataset, entry: Entry, seed: int, notes: list[str]
    ) -> tuple[list[str], str]:
        shares = entry.get("split") or DEFAULT_SHARES
        return grouped_split(dataset.faces, shares, seed), f"by subject, with seed {seed}"
