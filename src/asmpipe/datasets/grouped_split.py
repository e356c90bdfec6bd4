"""A seeded split that keeps each subject, and each picture, on one side."""

from collections.abc import Sequence

from asmpipe.datasets.faces import LIT_SPLITS, Face, stable_hash
from asmpipe.problems import counted, listed


def complete_split(
    faces: Sequence[Face], shares: Sequence[float], seed: int, notes: list[str]
) -> list[str]:
    """Keep the held-out faces where they are, and share out the others by `grouped_split`."""
    held_out = {face: face.split for face in faces if face.split in ("evaluation", "test")}
    pictures = {face.digest for face in held_out}
    rest = [face for face in faces if face not in held_out]
    if copies := [face.image for face in rest if face.digest in pictures]:
        images = counted(len(copies), "training image")
        notes.append(f"Left out {images} that a held-out set also holds: {listed(copies)}.")
    rest = [face for face in rest if face.digest not in pictures]
    splits = held_out | dict(zip(rest, grouped_split(rest, shares, seed), strict=True))
    return [splits.get(face, "") for face in faces]


def grouped_split(faces: Sequence[Face], shares: Sequence[float], seed: int) -> list[str]:
    """Share out whole groups, as near to `shares` of the faces as they allow.

    Groups go in the order of a seeded hash of their names, so that adding one moves few others.
    """
    named = _groups(faces)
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


def _groups(faces: Sequence[Face]) -> dict[str, list[int]]:
    """The rows that a shared subject or picture ties together, under their first subject."""
    leaders = {face.subject: face.subject for face in faces}

    def leader(subject: str) -> str:
        while leaders[subject] != subject:
            leaders[subject] = leaders[leaders[subject]]
            subject = leaders[subject]
        return subject

    pictured: dict[str, str] = {}
    for face in faces:
        other = pictured.setdefault(face.digest or face.image, face.subject)
        first, second = sorted((leader(other), leader(face.subject)))
        leaders[second] = first
    groups: dict[str, list[int]] = {}
    for row, face in enumerate(faces):
        groups.setdefault(leader(face.subject), []).append(row)
    return groups
