"""Cross-validation by subject. Every fold has the same faces in the same rows, in other sets."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from asmpipe.datasets.faces import Dataset, Face, stable_hash
from asmpipe.datasets.grouped_split import grouped_split, related_groups
from asmpipe.errors import InputError
from asmpipe.problems import counted

SHARES = (85, 15, 0)  # to train and to tune on, of the faces that do not test
UNUSED = ""  # the split of a darkened face in a fold that does not test its subject


def fold_numbers(faces: Sequence[Face], folds: int, seed: int) -> list[int]:
    """From 1. The largest groups of related faces go first, each to the smallest fold so far."""
    groups = related_groups(faces)
    sizes = Counter(name for name, face in zip(groups, faces, strict=True) if _is_lit(face))
    if len(sizes) < folds:
        raise InputError(f"folds: {folds} are too many for {counted(len(sizes), 'subject')}")
    filled, numbers = dict.fromkeys(range(1, folds + 1), 0), {}
    for name in sorted(set(groups), key=lambda n: (-sizes[n], stable_hash(f"{seed}/fold/{n}"))):
        numbers[name] = min(filled, key=filled.__getitem__)
        filled[numbers[name]] += sizes[name]
    return [numbers[name] for name in groups]


def with_tested(faces: Sequence[Face], tested: Sequence[bool], seed: int) -> list[Face]:
    """The `tested` faces test, and the other lit ones train and evaluate."""
    rest = [face for face, tests in zip(faces, tested, strict=True) if _is_lit(face) and not tests]
    splits = dict(zip(rest, grouped_split(rest, SHARES, seed), strict=True))
    return [
        _tested(face) if tests else replace(face, split=splits.get(face, UNUSED))
        for face, tests in zip(faces, tested, strict=True)
    ]


def as_scored(dataset: Dataset) -> Dataset:
    """A dataset with no test set of its own is cross-validated: its folds test every face."""
    if dataset.rows("test"):
        return dataset
    return replace(dataset, faces=tuple(map(_tested, dataset.faces)))


def _tested(face: Face) -> Face:
    return replace(face, split="test" if _is_lit(face) else "darkened")


def _is_lit(face: Face) -> bool:
    return face.split not in (UNUSED, "darkened")
