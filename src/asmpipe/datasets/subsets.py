"""The named parts of a dataset that its errors are broken down by."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from asmpipe.datasets.faces import Dataset, Face
from asmpipe.datasets.kinds.base import Kind
from asmpipe.errors import InputError
from asmpipe.io.formats.annotation import natural_order
from asmpipe.io.formats.text import column_name
from asmpipe.problems import listed

FOLDER = "folder"
FULL = "full"
MOST_SUBSETS = 100  # of one breakdown


def subsets_of(dataset: Dataset, kind: Kind, breakdown: Sequence[str]) -> dict[str, list[int]]:
    """The test set's rows in the kind's own subsets, and for each value of each `breakdown`."""
    faces = {row: dataset.faces[row] for row in dataset.rows("test")}
    subsets: dict[str, list[int]] = {}
    for row, face in faces.items():
        for name in kind.subsets(face):
            subsets.setdefault(name, []).append(row)
    known = sorted({FOLDER, "subject"}.union(*(face.columns for face in faces.values())))
    for key in map(column_name, breakdown):
        if key not in known:
            raise InputError(f"breakdown: there is no column {key}. Choose from {listed(known)}")
        names = {row: f"{key}: {_value(face, key) or '(none)'}" for row, face in faces.items()}
        if len(distinct := set(names.values())) > MOST_SUBSETS:
            raise InputError(f"breakdown: {key} has over {MOST_SUBSETS} different values")
        subsets |= {name: [row for row in names if names[row] == name] for name in distinct}
    ordered = {name: subsets[name] for name in natural_order(subsets)}
    return ordered | {FULL: list(faces)} if ordered or kind.published_nme[1] else {}


def _value(face: Face, key: str) -> str:
    own = {FOLDER: "/".join(PurePosixPath(face.image).parts[:-1]), "subject": face.subject}
    return face.columns.get(key, own.get(key, ""))
