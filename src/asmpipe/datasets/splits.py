"""Which faces train, evaluate and test: a table beside the faces."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np

from asmpipe.datasets.faces import LIT_SPLITS, SPLITS, Dataset, Face
from asmpipe.datasets.files import Entry
from asmpipe.datasets.folds import fold_numbers, with_tested
from asmpipe.datasets.grouped_split import related_groups
from asmpipe.datasets.kinds import kind_of
from asmpipe.datasets.split_file import assign_from_file
from asmpipe.errors import InputError
from asmpipe.io.atomic import write_text
from asmpipe.problems import Problems, counted

FEWEST_TO_TRAIN = 3
SIMULATED = "The darkened set is simulated: it is the test set under generated side light."


@dataclass(frozen=True)
class Split:
    """`table` takes a face's key to its split. A face that it lacks is left out.

    A simulated darkened face is in the table under the key of `face.relit()`.
    """

    table: Mapping[str, str]
    description: str  # a sentence on how the split was made, with its sizes
    notes: Sequence[str] = ()  # what it left out or simulated

    def applied_to(self, dataset: Dataset) -> Dataset:
        """The faces of the table, in its order, each with its `split` set."""
        known = {each.key: each for face in dataset.faces for each in (face, face.relit())}
        if not known.keys() >= self.table.keys():
            raise InputError("the split was made for other faces, or their files have changed")
        faces = tuple(replace(known[key], split=split) for key, split in self.table.items())
        return replace(dataset, faces=faces, notes=(*dataset.notes, self.description, *self.notes))

    def save(self, path: Path) -> None:
        write_text(path, json.dumps(asdict(self), indent=1))

    @classmethod
    def load(cls, path: Path) -> "Split":
        stored = json.loads(path.read_bytes())
        return cls(stored["table"], stored["description"], tuple(stored["notes"]))


def make_split(
    dataset: Dataset, entry: Entry, seed: int, folds: int | None = None, file: Path | None = None
) -> Split:
    """Split into folds, by a file or by the kind's protocol. Simulate any missing darkened set."""
    kind, notes, problems = kind_of(entry), list[str](), Problems()
    lit = replace(dataset, faces=tuple(f for f in dataset.faces if f.split != "darkened"))
    needed: Sequence[str] = LIT_SPLITS
    if kind.only_scores(entry):
        splits, how, needed = ["test"] * len(lit.faces), "for scoring only", ["test"]
    elif all(np.isnan(face.points).all() for face in lit.faces):
        raise InputError(
            "The annotations hold eye positions only, which cannot train a model. "
            "Set `model` to score one that was trained elsewhere"
        )
    elif folds:
        return _split_for_folds(dataset, folds, seed)
    elif file:
        splits, how = assign_from_file(lit, file, seed, notes)
    else:
        splits, how = kind.assign(lit, entry, seed, notes)
    faces = [replace(f, split=split) for f, split in zip(lit.faces, splits, strict=True) if split]
    _check_sizes(faces, needed, problems)
    if darkened := [face for face in dataset.faces if face.split == "darkened"]:
        faces += kind.darkened_set(darkened, faces, problems)
        _check_pictures(faces, problems)
        notes += _unmatched_subjects(faces)
    else:
        _check_pictures(faces, problems)
        faces += [face.relit() for face in faces if face.split == "test"]
        notes.append(SIMULATED)
    problems.raise_any("The split")
    counts = Counter(face.split for face in faces)
    sizes = ", ".join(f"{counts[split]:,} {split}" for split in SPLITS if counts[split])
    noun = "Faces" if dataset.scheme.eyes else "Shapes"
    return Split({f.key: f.split for f in faces}, f"Split {how}. {noun}: {sizes}.", tuple(notes))


def _split_for_folds(dataset: Dataset, folds: int, seed: int) -> Split:
    """The split of the models that a cross-validated run saves. It has no test set."""
    lit = [replace(face, split="train") for face in dataset.faces if face.split != "darkened"]
    darkened = [face for face in dataset.faces if face.split == "darkened"]
    faces = lit + (darkened or [face.relit() for face in lit])
    table = {face.key: face.split for face in with_tested(faces, [False] * len(faces), seed)}
    counts = Counter(table.values())
    noun = "faces" if dataset.scheme.eyes else "shapes"
    description = (
        f"Split into {folds} folds with seed {seed}, {dataset.grouping or 'by subject'}. "
        f"Each of the {len(lit):,} {noun} tests once. The saved models train on "
        f"{counts['train']:,} and are tuned on {counts['evaluation']:,}."
    )
    split = Split(table, description, () if darkened else (SIMULATED,))
    for fold in range(1, folds + 1):  # so that one that is too small stops the run now
        split_of_repeat(split.applied_to(dataset), folds, fold, seed)
    return split


def split_of_repeat(dataset: Dataset, folds: int | None, fold: int | None, seed: int) -> Split:
    """From the faces as `make_split` left them. With no folds, a repeat has the same split."""
    faces, problems = list(dataset.faces), Problems()
    if folds:
        faces = with_tested(faces, [n == fold for n in fold_numbers(faces, folds, seed)], seed)
        _check_sizes([face for face in faces if face.split], LIT_SPLITS, problems)
        problems.raise_any(f"Fold {fold}")
    return Split({face.key: face.split for face in faces}, "Split for one repeat of a run.")


def _unmatched_subjects(faces: list[Face]) -> list[str]:
    """A note, if the darkened set may look easy or hard only because of whom it shows."""
    sides = set(zip(related_groups(faces), (face.split for face in faces), strict=True))
    tested, darkened = (
        {group for group, side in sides if side == split} for split in ("test", "darkened")
    )
    if tested <= darkened:
        return []
    return [
        f"The darkened set shows {len(tested & darkened):,} of the "
        f"{counted(len(tested), 'test subject')}, so the two sets' errors differ by more than "
        "the light."
    ]


def _check_pictures(faces: list[Face], problems: Problems) -> None:
    first: dict[str, Face] = {}
    for face in faces:
        other = first.setdefault(face.digest or face.image, face)
        if other.split != face.split:
            problems.add(
                f"the same picture is in two splits: {other.image} ({other.split}) "
                f"and {face.image} ({face.split})"
            )


def _check_sizes(faces: list[Face], needed: Sequence[str], problems: Problems) -> None:
    for split in needed:
        shapes = [face.points for face in faces if face.split == split]
        fewest = FEWEST_TO_TRAIN if split == "train" else 1
        if len(shapes) < fewest:
            problems.add(
                f"the {split} set has {counted(len(shapes), 'face')} and needs at least {fewest}. "
                f"The dataset has {counted(len(faces), 'face')} "
                f"of {counted(len({face.subject for face in faces}), 'subject')}"
            )
        elif split == "train":
            never_seen = np.flatnonzero(np.isnan(np.array(shapes)[..., 0]).all(axis=0))
            problems.add_all("points, from 0, that are hidden in every training face", never_seen)
