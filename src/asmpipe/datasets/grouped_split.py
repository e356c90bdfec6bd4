"""A seeded split that keeps each subject, and each picture, on one side."""

from collections.abc import Hashable, Sequence

from asmpipe.datasets.faces import LIT_SPLITS, Face, stable_hash
from asmpipe.problems import counted, listed


def complete_split(
    faces: Sequence[Face], shares: Sequence[float], seed: int, notes: list[str]
) -> list[str]:
    """Keep the held-out faces where they are, and share out the others by `grouped_split`."""
    tested = {face.digest for face in faces if face.split == "test"}
    held_out = {
        face: face.split
        for face in faces
        if face.split == "test" or (face.split == "evaluation" and face.digest not in tested)
    }
    pictures = {face.digest for face in held_out}
    rest = [face for face in faces if face.digest not in pictures]
    if copies := [f.image for f in faces if f.digest in pictures and f not in held_out]:
        images = counted(len(copies), "image")
        notes.append(f"Left out {images} that a held-out set also holds: {listed(copies)}.")
    splits = held_out | dict(zip(rest, grouped_split(rest, shares, seed), strict=True))
    return [splits.get(face, "") for face in faces]


def grouped_split(faces: Sequence[Face], shares: Sequence[float], seed: int) -> list[str]:
    """Share out whole groups, as near to `shares` of the faces as they allow.

    Groups go in the order of a seeded hash of their names, so that adding one moves few others.
    """
    named: dict[str, list[int]] = {}
    for row, name in enumerate(related_groups(faces)):
        named.setdefault(name, []).append(row)
    groups = [named[name] for name in sorted(named, key=lambda name: stable_hash(f"{seed}/{name}"))]
    splits = ["train"] * len(faces)
    # `index` is also the number of splits that still need a group after this one.
    for index in (2, 1):
        wanted = len(faces) * shares[index] / sum(shares)
        rest: list[list[int]] = []
        taken: list[int] = []
        for position, rows in enumerate(groups):
            spare = len(rest) + len(groups) - position > index
            if spare and len(taken) + len(rows) / 2 <= wanted:
                taken += rows
            else:
                rest.append(rows)
        if wanted and not taken and len(rest) > index:
            taken = min(rest, key=len)
            rest.remove(taken)
        for row in taken:
            splits[row] = LIT_SPLITS[index]
        groups = rest
    return splits


def related_groups(faces: Sequence[Face]) -> list[str]:
    """A name for each face, which those of one subject, picture or group of look-alikes share."""
    subjects, pictures = [f.subject for f in faces], [f.digest or f.image for f in faces]
    return joined(subjects, pictures, [f.group or f.subject for f in faces])


def joined(names: Sequence[str], *labellings: Sequence[Hashable]) -> list[str]:
    """For each row, the first name among the rows that shared names or labels tie it to."""
    leaders = {name: name for name in names}

    def leader(name: str) -> str:
        while leaders[name] != name:
            leaders[name] = leaders[leaders[name]]
            name = leaders[name]
        return name

    for labels in labellings:
        named: dict[Hashable, str] = {}
        for name, label in zip(names, labels, strict=True):
            first, second = sorted((leader(named.setdefault(label, name)), leader(name)))
            leaders[second] = first
    return list(map(leader, names))
