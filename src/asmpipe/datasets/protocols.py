"""Which faces train, evaluate and test, under each dataset's protocol."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from asmpipe.datasets import lausanne
from asmpipe.datasets.faces import Dataset, Face
from asmpipe.datasets.files import Entry, only_scores
from asmpipe.datasets.grouped_split import LIT_SPLITS, deal, stable_hash
from asmpipe.errors import InputError
from asmpipe.problems import Problems, counted, listed

DEFAULT_SHARES = (65, 15, 20)
FEWEST_TO_TRAIN = 3


def assign_splits(dataset: Dataset, entry: Entry, seed: int) -> Dataset:
    """Give each face its split, drop those in none, and simulate a darkened set if need be."""
    notes, problems = list(dataset.notes), Problems()
    lit = [face for face in dataset.faces if face.split != "darkened"]
    scores_only = only_scores(entry)
    if not scores_only and all(np.isnan(face.points).all() for face in lit):
        raise InputError(
            "The annotations hold eye positions only, which cannot train a model. "
            "Set `model` to score one that was trained elsewhere"
        )
    splits = (
        ["test"] * len(lit) if scores_only else _PROTOCOLS[entry["kind"]](lit, entry, seed, notes)
    )
    faces = [replace(face, split=split) for face, split in zip(lit, splits, strict=True) if split]
    tests = [face for face in faces if face.split == "test"]
    darkened = [face for face in dataset.faces if face.split == "darkened"]
    if darkened:
        darkened = _darkened_for_test(darkened, faces, entry["kind"], problems)
    _check_pictures(faces + darkened, problems)
    _check_sizes(faces, ("test",) if scores_only else LIT_SPLITS, problems)
    problems.raise_any("The split")
    if not darkened:
        notes.append(
            "The darkened set is simulated: it is the test set under generated side light."
        )
        darkened = [
            replace(face, split="darkened", shadow_seed=int(stable_hash(face.image)[:7], 16))
            for face in tests
        ]
    return Dataset(dataset.scheme, tuple(faces + darkened), tuple(notes))


def _lausanne(faces: list[Face], entry: Entry, _seed: int, notes: list[str]) -> list[str]:
    configuration = entry.get("configuration") or "I"
    impostors = dict.fromkeys(lausanne.EVALUATION_IMPOSTORS, "evaluation")
    impostors |= dict.fromkeys(lausanne.TEST_IMPOSTORS, "test")

    def split(face: Face) -> str:
        _, session, shot = face.path.stem.split("_")
        if face.subject not in lausanne.CLIENTS:
            return impostors.get(face.subject, "")
        if session == "4":
            return "test"
        trains = shot == "1" if configuration == "I" else session in "12"
        return "train" if trains else "evaluation"

    splits = [split(face) for face in faces]
    if others := sorted({f.subject for f, s in zip(faces, splits, strict=True) if not s}):
        notes.append(f"Left out subjects that the Lausanne protocol lacks: {listed(others)}.")
    return splits


def _imm(faces: list[Face], *_: object) -> list[str]:
    numbers = [int(face.subject) for face in faces]
    return ["test" if n % 3 == 0 else "evaluation" if n % 6 == 1 else "train" for n in numbers]


def _by_image(faces: list[Face], _entry: Entry, _seed: int, notes: list[str]) -> list[str]:
    """Le and Vo's random split, fixed by the names so that everyone gets the same one."""
    notes.append(
        "As in Le and Vo's paper, the split goes by image: a subject can be on both sides."
    )
    order = sorted({face.path.stem for face in faces}, key=stable_hash)
    tests = len(order) // 3
    evaluations = (len(order) - tests) // 5
    splits = dict.fromkeys(order[:tests], "test")
    splits |= dict.fromkeys(order[tests : tests + evaluations], "evaluation")
    return [splits.get(face.path.stem, "train") for face in faces]


def _300w(faces: list[Face], _entry: Entry, seed: int, notes: list[str]) -> list[str]:
    tested = {face.digest for face in faces if face.split == "test"}
    if twins := [face.image for face in faces if not face.split and face.digest in tested]:
        images = counted(len(twins), "training image")
        notes.append(f"Left out {images} that the test set also holds: {listed(twins)}.")
    for source in ("lfpw", "helen"):
        if not any(face.subject.startswith(source) and not face.split for face in faces):
            notes.append(f"There is no {source}/trainset, so training goes without it.")
    training = [face for face in faces if face.digest not in tested]
    dealt = dict(zip(training, deal(training, (9, 1, 0), seed), strict=True))
    return [dealt.get(face, face.split) for face in faces]


def _by_subject(faces: list[Face], entry: Entry, seed: int, notes: list[str]) -> list[str]:
    shares = entry.get("split") or DEFAULT_SHARES
    if copies := len({face.image for face in faces}) - len({f.digest or f.image for f in faces}):
        notes.append(
            f"Copies of a picture stay in its split: found {counted(copies, 'such file')}."
        )
    return deal(faces, shares, seed)


_PROTOCOLS: dict[str, Callable[[list[Face], Entry, int, list[str]], list[str]]] = {
    "demo": _lausanne,
    "xm2vts": _lausanne,
    "imm": _imm,
    "imm-random": _by_image,
    "caltech": _by_image,
    "300w": _300w,
    "folder": _by_subject,
}


def _darkened_for_test(
    darkened: list[Face], lit: list[Face], kind: str, problems: Problems
) -> list[Face]:
    """XM2VTS's darkened images are a set of their own. Others must not show what was trained on."""
    if kind in ("xm2vts", "demo"):
        return darkened
    if kind in ("imm", "imm-random"):
        tested = {face.path.stem for face in lit if face.split == "test"}
        twinless = sorted(tested - {face.path.stem for face in darkened})
        problems.add_all("test images with no darkened twin", twinless)
        return [face for face in darkened if face.path.stem in tested]
    seen = {face.subject for face in lit if face.split != "test"}
    unseen = [face for face in darkened if face.subject not in seen]
    if not unseen:
        problems.add("every darkened image shows a subject that trains or evaluates")
    return unseen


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
