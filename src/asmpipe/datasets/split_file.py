"""A split that the user gives: a CSV with the columns `image` and `split`, as `splits.csv` has."""

import csv
import io
from dataclasses import replace
from pathlib import Path

from asmpipe.datasets.faces import Dataset
from asmpipe.datasets.folds import SHARES
from asmpipe.datasets.grouped_split import complete_split, related_groups
from asmpipe.datasets.kinds.base import Assigned
from asmpipe.datasets.kinds.folder import split_named
from asmpipe.errors import InputError
from asmpipe.io.formats.tables import unguarded
from asmpipe.io.formats.text import column_name, read_text
from asmpipe.problems import Problems, counted


def assign_from_file(dataset: Dataset, path: Path, seed: int, notes: list[str]) -> Assigned:
    given = _read(path, {face.image for face in dataset.faces})
    faces = [replace(face, split=given.get(face.image, "")) for face in dataset.faces]
    listed, how = [face for face in faces if face.split], f"as {path.name} says"
    if unlisted := len(faces) - len(listed):
        notes.append(f"Left out {counted(unlisted, 'face')} that {path.name} does not list.")
    splits = [face.split for face in listed]
    if "evaluation" not in splits:
        splits = complete_split(listed, SHARES, seed, notes)
        how += f". The evaluation set is drawn from the training images with seed {seed}"
    sides = set(zip(related_groups(listed), splits, strict=True))
    if shared := sum(split == "test" and (group, "train") in sides for group, split in sides):
        how += f". Training also sees {counted(shared, 'test subject')}, so errors may be too low"
    assigned = dict(zip(listed, splits, strict=True))
    return [assigned.get(face, "") for face in faces], how


def _read(path: Path, images: set[str]) -> dict[str, str]:
    """Darkened rows are passed over, since the test set decides those."""
    try:
        header, *rows = list(csv.reader(io.StringIO(read_text(path), newline=""))) or [[]]
    except csv.Error as error:
        raise InputError(f"{path}: not a table ({error})") from error
    titles, problems, given = list(map(column_name, header)), Problems(), dict[str, str]()
    if not {"image", "split"} <= set(titles):
        raise InputError(f"{path}: a split file needs the columns image and split")
    for row in (dict(zip(titles, cells, strict=False)) for cells in rows if any(cells)):
        image, word = (unguarded(row.get(key, "").strip()) for key in ("image", "split"))
        if word == "darkened":
            continue
        if not (split := split_named(word)):
            problems.add(f"{image}: {word!r} is not train, evaluation or test")
        elif given.setdefault(image, split) != split:
            problems.add(f"{image} is in two splits")
    problems.add_all("images that the dataset lacks", sorted(given.keys() - images))
    problems.raise_any(str(path))
    return given
