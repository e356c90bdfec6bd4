"""Who is in each image of a user's folder, and which images must stay on one side of a split."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from asmpipe.arrays import Array
from asmpipe.datasets.faces import HELD_OUT, Face
from asmpipe.datasets.files import Entry
from asmpipe.datasets.grouped_split import joined
from asmpipe.datasets.kinds.folder import split_named
from asmpipe.io.formats.text import folded
from asmpipe.problems import Problems

THUMBNAIL_PX = 16
NEAR_IDENTICAL = 0.95  # the correlation of two thumbnails
# A grouping is of use if no group holds more than the first share of the faces, and the groups
# after the largest two hold the second.
LARGEST_GROUP, THIRD_GROUPS = 0.7, 0.05

_MIRROR = re.compile(r"mirror(ed)?|h?flip(ped)?|flopped")
_ANY_PHOTO = {"img", "image", "photo", "pic", "dsc", "dscf", "dscn", "pxl"}
_MIRRORED_IN_MUCT = re.compile(r"^ir(?=\d{3}[q-z][a-e]-)")

Words = tuple[str, ...]


def thumbnail(grey: Array, points: Array) -> Array:
    """The area of the visible points, less its smooth shading, with a norm of 1."""
    (left, top), (right, bottom) = np.rint([points.min(0), points.max(0)]).clip(0).astype(int)
    area = grey[top : bottom + 1, left : right + 1]
    area = (area if min(area.shape) >= THUMBNAIL_PX / 2 else grey).astype(np.float32)
    small = cv2.resize(area, (THUMBNAIL_PX,) * 2, interpolation=cv2.INTER_AREA)
    detail = small - cv2.GaussianBlur(small, (0, 0), 2)
    return detail / (np.linalg.norm(detail) + 1e-3)


def group_faces(
    faces: list[Face], names: list[Path], thumbnails: Array, entry: Entry, problems: Problems
) -> tuple[list[Face], str]:
    """The faces with their subjects and groups, and words on what keeps them together.

    `names` are relative to the lit or the darkened folder, so that twins share one.
    """
    subjects, source = _stated_subjects(faces, names, entry, problems)
    folders = [tuple(folded(part) for part in name.parts[:-1]) for name in names]
    words = [_words(name.stem) for name in names]
    photos = [
        tuple(word for word in (*folder, "/", *name) if not _MIRROR.fullmatch(word))
        for folder, name in zip(folders, words, strict=True)
    ]
    labels = [name.with_suffix("").as_posix() for name in names]
    groups = joined(labels, photos, [face.digest for face in faces], subjects or labels)
    # Held-out folders are not shared out, so their faces do not count towards a group's size.
    free = [row for row, face in enumerate(faces) if face.split not in (*HELD_OUT, "darkened")]
    rules: dict[str, Sequence[Hashable]] = {}
    if not subjects:
        # The number that ends a name counts photos, and means nothing across folders.
        starts = [name[:-1] if "".join(name[-1:]).isdecimal() else name for name in words]
        presplit = any(face.split == "test" for face in faces)
        for shared, texts in (("a subfolder", folders), ("the start of their name", starts)):
            telling = [
                tuple(w for w in text if not (w in _ANY_PHOTO or (presplit and split_named(w))))
                for text in texts
            ]
            rules[shared] = _prefixes(telling, photos, free)
        # There are usually more people than days or cameras, so the finer rule goes first.
        rules = dict(sorted(rules.items(), key=lambda rule: -len(set(rule[1]))))
    if thumbnails.any():  # they are blank where no image was read, and comparing is quadratic
        rules["a near-identical picture"] = _near_identical(thumbnails)
    kept, dropped = [source] if subjects else [], list[str]()
    for shared, rule in rules.items():
        if (merged := joined(groups, rule)) != groups:
            useless = _too_broad(merged, free)
            (dropped if useless else kept).append(shared)
            groups = groups if useless else merged
    how = f"in {len(set(groups)):,} groups of images that share {' or '.join(kept)}"
    how = how if kept else "by image"
    if dropped:
        how += f". Images that share {' or '.join(dropped)} are too many to keep together"
    photos_in = Counter(group for group, _ in set(zip(groups, photos, strict=True)))
    if not subjects and (dropped or list(photos_in.values()).count(1) > len(set(photos)) / 2):
        how += (
            ". If one person or specimen is on both sides, the errors are too low: "
            "set `subject_pattern` or `subject_column`"
        )
    rows = zip(faces, subjects or groups, groups, strict=True)
    return [replace(face, subject=subject, group=group) for face, subject, group in rows], how


def _stated_subjects(
    faces: list[Face], names: list[Path], entry: Entry, problems: Problems
) -> tuple[list[str], str]:
    """From a pattern or a table's column. The list is empty where there is neither."""
    subjects, source = [face.subject for face in faces], "a subject in the table"
    if pattern := entry.get("subject_pattern"):
        try:
            compiled = re.compile(pattern)
        except re.error as error:
            problems.add(f"subject_pattern: {pattern!r} is not a regular expression ({error})")
            return [], ""
        # Only a pattern with a `/` sees the folders.
        matches = [compiled.search(n.as_posix() if "/" in pattern else n.name) for n in names]
        subjects = [(match and match[min(compiled.groups, 1)]) or "" for match in matches]
        source = f"a subject by the pattern {pattern}"
    elif not any(subjects) and not entry.get("subject_column"):
        return [], ""
    nameless = (name for name, subject in zip(names, subjects, strict=True) if not subject)
    if pattern or entry.get("subject_column"):
        problems.add_all(f"images that lack {source}", nameless)
    problems.note_all(f"Images that lack {source} count as a subject each", nameless)
    subjects = [subject or name.as_posix() for subject, name in zip(subjects, names, strict=True)]
    # One person typed in two ways must not land on both sides.
    spellings = {folded(subject): subject for subject in reversed(subjects)}
    return [spellings[folded(subject)] for subject in subjects], source


def _words(stem: str) -> Words:
    """`Ann_03b` has the words ann, 03 and b. Those that mark a mirror image are left out."""
    words = re.findall(r"\d+|[^\W\d_]+", _MIRRORED_IN_MUCT.sub("i", folded(stem)))
    return tuple(word for word in words if not _MIRROR.fullmatch(word))


def _prefixes(texts: list[Words], photos: list[Words], free: list[int]) -> list[Hashable]:
    """Group by the first word, and by further words wherever that is too broad to split."""
    paths = [(*text, photo) for text, photo in zip(texts, photos, strict=True)]
    labels = [path[:1] for path in paths]
    while True:
        broad = _too_broad(labels, free)
        finer = [p[: len(at) + (at in broad)] for p, at in zip(paths, labels, strict=True)]
        if finer == labels:
            return list(labels)
        labels = finer


def _too_broad(labels: Sequence[Hashable], rows: list[int]) -> set[Hashable]:
    """The groups that leave too little for the other splits."""
    largest = dict(Counter(labels[row] for row in rows).most_common(2))
    if len(rows) - sum(largest.values()) < THIRD_GROUPS * len(rows):
        return set(largest)
    return {label for label, size in largest.items() if size > LARGEST_GROUP * len(rows)}


def _near_identical(thumbnails: Array) -> list[int]:
    """A label for each row, shared by thumbnails that are alike or are mirror images."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    count, half = len(thumbnails), THUMBNAIL_PX // 2
    left, right = thumbnails[..., :half], thumbnails[..., : half - 1 : -1]
    # Mirroring keeps a picture's even part and negates its odd part.
    even, odd = (part.reshape(count, -1) / 2**0.5 for part in (left + right, left - right))
    labels = np.arange(count)
    for start in range(0, count, 256):
        end = start + 256
        likeness = even[start:end] @ even[:end].T + np.abs(odd[start:end] @ odd[:end].T)
        rows, others = np.divmod(np.flatnonzero(likeness > NEAR_IDENTICAL), likeness.shape[1])
        links = coo_array(
            (np.ones(len(rows)), (labels[start + rows], labels[others])), (count,) * 2
        )
        labels = connected_components(links, directed=False)[1][labels]
    return labels.tolist()
