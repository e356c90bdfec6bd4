"""A user's own folder of images and annotations."""

import re

from asmpipe.datasets.annotations import Annotated
from asmpipe.datasets.faces import HELD_OUT, LIT_SPLITS, Dataset, Face
from asmpipe.datasets.files import ANNOTATION_SUFFIXES, Entry, Folder
from asmpipe.datasets.grouped_split import complete_split
from asmpipe.datasets.kinds.base import Assigned, Kind
from asmpipe.problems import counted, listed

DEFAULT_SHARES = (65, 15, 20)

_MIRRORED_IN_MUCT = re.compile(r"ir\d{3}[q-z][a-e]-[fm].")
_SPLIT_FOLDER = re.compile(
    r"(?:\d+|data|images?)?[-_ ]?"
    r"(?:(?P<train>train(?:ing|val)?)|(?P<test>test(?:ing)?)"
    r"|(?P<evaluation>val(?:id|idate|idation)?|eval(?:uation)?|dev))"
    r"[-_ ]?(?:s|set|split|data|dataset|images?|imgs?|\d{4})?",
    re.IGNORECASE,
)


def split_named(name: str) -> str:
    """The split that a folder such as `val`, `Training Set` or `test2017` stands for, or ""."""
    return str(match.lastgroup) if (match := _SPLIT_FOLDER.fullmatch(name)) else ""


class OwnFolder(Kind):
    name = "folder"
    options = (
        *("annotations", "darkened", "exif", "model", "split"),
        *("subject_column", "subject_pattern", "y_axis"),
    )
    where_to_get = "Put the images and their landmarks (.pts, CSV, COCO, CVAT, TPS or the like) in"
    suffixes = ANNOTATION_SUFFIXES
    published = False
    unique_names = False

    def excuse_gaps(self, folder: Folder, found: Annotated, entry: Entry, notes: list[str]) -> None:
        if found.missing and entry.get("annotations") and found.faces:
            images = counted(len(found.missing), "image")
            notes.append(f"Left out {images} that `annotations` does not cover.")
            found.missing = []
        surplus = [a for a in found.surplus if not _MIRRORED_IN_MUCT.fullmatch(a.image or "")]
        if mirrored := len(found.surplus) - len(surplus):
            notes.append(f"Left out {counted(mirrored, 'row')} for MUCT's mirrored images.")
        found.surplus = surplus

    def fixed_splits(self, faces: list[Face]) -> list[str]:
        """By the innermost folder that names a split. Without a test folder, `val` tests."""
        named = (map(split_named, reversed(face.image.split("/")[:-1])) for face in faces)
        splits = [next(filter(None, each), "") for each in named]
        # A lone `val` or `dev` is more likely a person.
        if "test" not in splits and "train" in splits:
            splits = ["test" if split == "evaluation" else split for split in splits]
        usable = "test" in splits and not set(splits) <= set(HELD_OUT)
        return splits if usable else [""] * len(faces)

    def assign(self, dataset: Dataset, entry: Entry, seed: int, notes: list[str]) -> Assigned:
        faces, fixed = dataset.faces, {face.split for face in dataset.faces} & set(HELD_OUT)
        wanted = zip(LIT_SPLITS, entry.get("split") or DEFAULT_SHARES, strict=True)
        splits = complete_split(faces, [0 if s in fixed else n for s, n in wanted], seed, notes)
        seeded = f"with seed {seed}, {dataset.grouping}"
        if not fixed:
            return splits, seeded
        test = next(face.image for face in faces if face.split == "test").split("/")[:-1]
        how = f"as the folders are named, and {next(filter(split_named, test[::-1]))}/ tests"
        if "evaluation" not in fixed:
            how += f". The evaluation set is drawn from the training images {seeded}"
        trained = {f.group for f, split in zip(faces, splits, strict=True) if split == "train"}
        if related := [f.image for f in faces if f.split == "test" and f.group in trained]:
            notes.append(f"Test images that look related to training images: {listed(related)}.")
            how += ". Some test images look related to training images, so errors may be too low"
        return splits, how
