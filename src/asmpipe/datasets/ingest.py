"""From a dataset's entry to its checked faces."""

import hashlib
import math
import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress, groupby
from pathlib import Path

import numpy as np

from asmpipe.arrays import Array
from asmpipe.datasets import checks
from asmpipe.datasets.annotations import read_annotations, with_common_points
from asmpipe.datasets.faces import Dataset, Face
from asmpipe.datasets.files import Entry, Folder
from asmpipe.datasets.inventory import list_folders, scheme_file
from asmpipe.datasets.kinds import kind_of
from asmpipe.datasets.readings import (
    SAMPLED,
    Reading,
    ReadingCheck,
    exif_orientation,
    with_own_y_axis,
)
from asmpipe.datasets.scheme_choice import EYES_ONLY, choose_scheme
from asmpipe.datasets.stated_mirror import with_stated_mirror
from asmpipe.datasets.subjects import group_faces, thumbnail
from asmpipe.io.formats.annotation import Annotation
from asmpipe.io.images import read_grey
from asmpipe.problems import Problems, counted
from asmpipe.shapes.schemes import SCHEMES, Scheme

RARE = 0.05  # the share of a user's faces that may be left out for faults


@dataclass(eq=False)
class _Record:
    face: Face
    annotation: Annotation
    thumbnail: Array | None  # a published set needs none


def ingest(entry: Entry, data: Path, ignore: Sequence[Path] = ()) -> Dataset:
    """Read and check every file. One InputError lists all the problems.

    `data` is the folder that the entry's paths are relative to. Splits are set only where the
    files decide them: `splits.make_split` does the rest.
    """
    kind, problems, grouping = kind_of(entry), Problems(), ""
    folders = list_folders("The dataset", entry, data, ignore)
    root, owners = folders[0].path, {i: folder for folder in folders for i in folder.images}
    pairs = [pair for folder in folders for pair in _annotated_images(folder, entry, problems)]
    annotations = with_common_points([annotation for _, annotation in pairs], problems)
    entry = with_own_y_axis(entry, annotations)
    records = _read_images([image for image, _ in pairs], annotations, root, entry, problems)
    records, scheme = _with_scheme(records, entry, data, problems)
    lit = [record for record in records if owners[record.face.path] is folders[0]]
    splits = dict(zip(lit, kind.fixed_splits([record.face for record in lit]), strict=True))
    faces = [replace(record.face, split=splits.get(record, "darkened")) for record in records]
    if any(record.annotation.points is not None for record in records):
        eyes_only = (f.image for f in faces if np.isnan(f.points).all() and f.split != "darkened")
        problems.add_all("images with eye positions only, where others have landmarks", eyes_only)
    if kind.published:
        faces = [replace(face, subject=kind.subject(face.path)) for face in faces]
    elif faces:
        names = [face.path.relative_to(owners[face.path].path) for face in faces]
        thumbnails = np.array([record.thumbnail for record in records])
        faces, grouping = group_faces(faces, names, thumbnails, entry, problems)
    faces = checks.with_given_boxes(checks.without_repeats(faces, problems), folders, problems)
    checks.check_darkened(folders, kind, faces, problems)
    if not faces and not problems.messages:
        problems.add("no image has a usable annotation")
    if (kind.published and not kind.crowded) or problems.cost > len(faces) * RARE:
        problems.raise_any(f"The dataset in {root}")
    problems.note_all("Left out for these faults", problems.messages)
    notes = [_without_paths(note, folders) for note in dict.fromkeys(problems.notes)]
    return Dataset(scheme, tuple(faces), tuple(notes), grouping)


def preview(entry: Entry, data: Path, ignore: Sequence[Path], most: int) -> Dataset:
    """The sound ones of about `most` lit faces, for choices that come before `ingest` runs."""
    folder, problems = list_folders("The dataset", entry, data, ignore)[0], Problems()
    pairs = _annotated_images(folder, entry, problems)
    annotations = with_common_points([annotation for _, annotation in pairs], problems)
    entry, rows = with_own_y_axis(entry, annotations), _sample(annotations, most)
    images, sample = [pairs[row][0] for row in rows], [annotations[row] for row in rows]
    records = _read_images(images, sample, folder.path, entry, problems)
    records, scheme = _with_scheme(records, entry, data, problems)
    return Dataset(scheme, tuple(record.face for record in records))


def _sample(annotations: list[Annotation], most: int) -> list[int]:
    """Evenly spaced rows, and a further one for each point that those all hide."""

    def visible(row: int) -> set[int]:
        points = annotations[row].points
        return set() if points is None else set(np.flatnonzero(~np.isnan(points[:, 0])).tolist())

    rows = list(range(0, len(annotations), math.ceil(len(annotations) / most) or 1))
    seen = set[int]().union(*map(visible, rows))
    for row in range(len(annotations)):
        if unseen := visible(row) - seen:
            rows.append(row)
            seen |= unseen
    return sorted(rows)


def _annotated_images(
    folder: Folder, entry: Entry, problems: Problems
) -> list[tuple[Path, Annotation]]:
    found = read_annotations(folder, entry, problems, kind_of(entry).crowded)
    kind_of(entry).excuse_gaps(folder, found, entry, problems.notes)
    checks.check_coverage(folder, found, kind_of(entry).unique_names, problems)
    return [(image, one) for image, annotations in found.faces.items() for one in annotations]


def _read_images(
    images: list[Path], annotations: list[Annotation], root: Path, entry: Entry, problems: Problems
) -> list[_Record]:
    """The faces that are sound alone, in pixels of their upright images."""
    kind, reading, check, records = kind_of(entry), Reading.of(entry), ReadingCheck(entry), []
    counts = Counter(len(one.points) for one in annotations if one.points is not None)
    commonest = max(counts, key=counts.__getitem__, default=EYES_ONLY.size)
    size = SCHEMES[kind.scheme].size if kind.scheme else commonest
    every = math.ceil(len(images) / SAMPLED)
    for path, rows in groupby(range(len(images)), images.__getitem__):
        with problems.collect(cost=1):
            grey = read_grey(path)
            orientation = 1 if kind.published else exif_orientation(path)
            extent = grey.shape[1], grey.shape[0]
            digest = hashlib.sha256(repr(extent).encode() + grey.tobytes()).hexdigest()[:32]
            name = Path(os.path.relpath(path, root)).as_posix()
            for row in rows:
                with problems.collect(cost=1):
                    one = reading.apply(annotations[row], extent, orientation)
                    points = np.full((size, 2), np.nan) if one.points is None else one.points
                    eyes = np.full((2, 2), np.nan) if one.eyes is None else one.eyes
                    face = Face(
                        name,
                        path,
                        one.subject,
                        points,
                        eyes,
                        one.box,
                        digest=digest,
                        size=extent,
                        columns=one.columns,
                    )
                    checks.check_shape(face, size, one.where)
                    sampled = row % every == 0 or orientation > 1
                    if sampled and one.points is not None and not kind.published:
                        check.add(annotations[row], grey, orientation)
                    checks.check_inside(face, extent, one.where)
                    small = None if kind.published else thumbnail(grey, face.known_points)
                    records.append(_Record(face, one, small))
    strays = check.judge(problems)
    return [record for record in records if record.annotation.where not in strays]


def _with_scheme(
    records: list[_Record], entry: Entry, data: Path, problems: Problems
) -> tuple[list[_Record], Scheme]:
    """The records whose points are in the common order, with their eyes, and that order."""
    shaped = [record for record in records if record.annotation.points is not None]
    if not shaped:
        return records, EYES_ONLY
    shapes = np.array([record.face.points for record in shaped])
    sound = checks.check_order(shapes, [record.annotation.where for record in shaped], problems)
    if sound.any() and kind_of(entry).counts_from_zero(shapes[sound]):
        shapes += 1  # which the reader of `.pts` files has subtracted
    scheme = Scheme("unknown", shapes.shape[1], ())  # stays only where there is a problem to report
    with problems.collect():
        if sound.any():
            file, example = scheme_file(entry, data), shaped[0].annotation
            scheme = choose_scheme(entry, file, shapes[sound], example, problems.notes)
            if not file:
                scheme = with_stated_mirror(scheme, example.mirror, shapes[sound], problems.notes)
    for record, points, eyes in zip(shaped, shapes, scheme.eye_centres(shapes), strict=True):
        eyes = eyes[::-1] if eyes[0, 0] > eyes[1, 0] else eyes
        record.face = replace(record.face, points=points, eyes=eyes)
    if hidden := int(np.isnan(shapes[sound, :, 0]).sum()):
        problems.notes.append(
            f"Training and the measures leave out {counted(hidden, 'hidden point')}."
        )
    misordered = set(compress(shaped, ~sound))
    return [record for record in records if record not in misordered], scheme


def _without_paths(note: str, folders: list[Folder]) -> str:
    """Notes go into the report, which must not give away where the dataset is kept."""
    lists = os.path.commonpath([file.parent for file in folders[0].annotations])
    for folder in (*(folder.path for folder in folders), lists):
        note = note.replace(f"{folder}{os.sep}", "")
    return note
