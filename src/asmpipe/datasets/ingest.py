"""From a dataset's entry to its checked faces."""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from asmpipe.datasets import checks
from asmpipe.datasets.annotations import read_annotations, with_common_points
from asmpipe.datasets.coverage import check_coverage
from asmpipe.datasets.faces import Dataset, Face
from asmpipe.datasets.files import Entry, Folder
from asmpipe.datasets.given_boxes import with_given_boxes
from asmpipe.datasets.inventory import require_files
from asmpipe.datasets.kinds import kind_of
from asmpipe.datasets.listing import Listing, list_dataset
from asmpipe.datasets.scheme_choice import EYES_ONLY, choose_scheme, expected_size
from asmpipe.datasets.subjects import find_subjects
from asmpipe.io.formats.annotation import Annotation
from asmpipe.io.images import read_grey
from asmpipe.problems import Problems, counted
from asmpipe.shapes.schemes import Scheme


@dataclass(frozen=True)
class _Record:
    """An annotation, in pixels, and what its image and its place among the files tell."""

    annotation: Annotation
    path: Path
    name: Path  # relative to the lit or the darkened folder, so that twins share it
    split: str
    image_size: tuple[int, int]
    digest: str


def ingest(entry: Entry, data: Path, ignore: Sequence[Path] = ()) -> Dataset:
    """Read and check every file. One InputError lists all the problems.

    `data` is the folder that the entry's paths are relative to. Splits are set only where the
    files decide them: `splits.make_split` does the rest.
    """
    listing = list_dataset(entry, data, ignore)
    require_files("The dataset", entry, listing.lit)
    problems, notes, records = Problems(), list[str](), list[_Record]()
    for folder in listing.folders:
        records += _read_folder(folder, folder is listing.darkened, entry, problems, notes)
    annotations = with_common_points([record.annotation for record in records], problems)
    records = [replace(r, annotation=a) for r, a in zip(records, annotations, strict=True)]
    records, scheme = _check_shapes(records, entry, listing, problems, notes)
    faces = _faces(records, scheme, entry, listing.lit.path, problems, notes)
    faces = with_given_boxes(faces, listing, problems)
    if not faces and not problems.messages:
        problems.add("no image has an annotated face")
    problems.raise_any(f"The dataset in {listing.lit.path}")
    return Dataset(scheme, tuple(faces), tuple(notes))


def _read_folder(
    folder: Folder, darkened: bool, entry: Entry, problems: Problems, notes: list[str]
) -> list[_Record]:
    found = read_annotations(folder, entry, problems)
    notes += check_coverage(folder, found, entry, problems)
    records = []
    for path, annotations in found.faces.items():
        with problems.collect():
            grey = read_grey(path)
            size = grey.shape[1], grey.shape[0]
            digest = hashlib.sha256(repr(size).encode() + grey.tobytes()).hexdigest()[:32]
            split = "darkened" if darkened else kind_of(entry).fixed_split(path)
            for one in annotations:
                if one.fractions and one.points is not None:
                    one = replace(one, points=one.points * size, fractions=False)
                records.append(
                    _Record(one, path, path.relative_to(folder.path), split, size, digest)
                )
    return records


def _check_shapes(
    records: list[_Record], entry: Entry, listing: Listing, problems: Problems, notes: list[str]
) -> tuple[list[_Record], Scheme]:
    """The records that are sound alone, and their scheme."""
    counts = [len(r.annotation.points) for r in records if r.annotation.points is not None]
    size = checks.usual_count(counts, expected_size(entry)) if counts else EYES_ONLY.size
    checks.check_size(size, listing.lit.path)
    sound = []
    for record in records:
        one = record.annotation
        with problems.collect():
            if one.points is not None:
                checks.check_shape(one.points, size, record.image_size, one.where)
            elif one.eyes is not None:
                checks.check_shape(one.eyes, 2, record.image_size, one.where)
            sound.append(record)
    if not counts:
        return sound, EYES_ONLY
    problems.add_all(
        "images with eye positions only, where others have landmarks",
        (r.name for r in sound if r.annotation.points is None and r.split != "darkened"),
    )
    shaped = [record.annotation for record in sound if record.annotation.points is not None]
    scheme = Scheme("unknown", size, ())  # stays only where there is a problem to report
    if shaped:
        shapes = np.array([annotation.points for annotation in shaped])
        in_order = checks.check_order(shapes, [a.where for a in shaped], problems)
        with problems.collect():
            if in_order.any():
                scheme, said = choose_scheme(
                    entry, listing.scheme_file, shapes[in_order], shaped[0]
                )
                notes += said
        if hidden := int(np.isnan(shapes[..., 0]).sum()):
            notes.append(f"Training and the measures leave out {counted(hidden, 'hidden point')}.")
    return sound, scheme


def _faces(
    records: list[_Record],
    scheme: Scheme,
    entry: Entry,
    root: Path,
    problems: Problems,
    notes: list[str],
) -> list[Face]:
    names = [record.path if kind_of(entry).published else record.name for record in records]
    subjects, said = find_subjects(entry, names, [r.annotation.subject for r in records], problems)
    notes += said
    faces = []
    for row, record in enumerate(records):
        one = record.annotation
        points = np.full((scheme.size, 2), np.nan) if one.points is None else one.points
        eyes = scheme.eye_centres(points) if one.eyes is None else one.eyes
        faces.append(
            Face(
                Path(os.path.relpath(record.path, root)).as_posix(),
                record.path,
                subjects[row] if subjects else "",
                points,
                eyes[::-1] if eyes[0, 0] > eyes[1, 0] else eyes,
                one.box,
                record.split,
                digest=record.digest,
            )
        )
    if not any(face.split == "train" for face in faces):
        checks.check_repeats(faces, problems)
    if subjects:
        return faces
    if not entry.get("model"):
        notes.append(
            "Nothing tells who is in each image, so the split goes by image. If one person is in "
            "several, the errors are too low: set `subject_pattern` or `subject_column`."
        )
    return [
        replace(face, subject=record.name.with_suffix("").as_posix())
        for face, record in zip(faces, records, strict=True)
    ]
