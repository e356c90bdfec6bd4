"""A folder's annotations, of any format, each beside its image."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from asmpipe.datasets.files import Entry, Folder
from asmpipe.datasets.image_index import ImageIndex
from asmpipe.errors import InputError
from asmpipe.io.formats.annotation import Annotation, natural_order
from asmpipe.io.formats.asf import read_asf
from asmpipe.io.formats.dlib_xml import read_dlib_xml
from asmpipe.io.formats.eyes import read_eyes
from asmpipe.io.formats.landmark_csv import read_landmark_csv
from asmpipe.io.formats.pts import read_pts
from asmpipe.io.formats.text import read_bytes
from asmpipe.problems import Problems, listed

MAX_POINTS = 2000

_LISTED_EYES = re.compile(rb"\d{3}_[1-4]_[lr]?[12]\S*[ \t,;]+\d", re.IGNORECASE)


@dataclass
class Annotated:
    """`faces` is empty for an image that has no face, or whose annotation could not be read."""

    faces: dict[Path, list[Annotation]] = field(default_factory=dict)
    missing: list[Path] = field(default_factory=list)  # images with no annotation
    surplus: list[Annotation] = field(default_factory=list)  # whose image is not there
    unread_list: bool = False  # so that an image may only seem to lack an annotation
    other_files: list[Path] = field(default_factory=list)  # tables and XML of something else


def read_annotations(folder: Folder, entry: Entry, problems: Problems) -> Annotated:
    index, result = ImageIndex(folder), Annotated()
    by_file: dict[Path, dict[Path, list[Annotation]]] = {}
    for file in folder.annotations:
        try:
            found = _read(file, entry, problems)
        except InputError as error:
            problems.add(str(error))
            is_list = file.suffix.lower() not in (".pts", ".asf") and not index.has_name(file.stem)
            result.unread_list |= is_list
            found = [] if is_list else [Annotation(str(file))]
        if found is None:
            result.other_files.append(file)
        for annotation in found or ():
            with problems.collect():
                if annotation.image is None:
                    image = index.named_like(file, annotation.where)
                else:
                    image = index.named_in(file, annotation.image, annotation.where)
                if image is None:
                    result.surplus.append(annotation)
                    continue
                files = by_file.setdefault(image, {})
                if annotation.points is not None or annotation.eyes is not None:
                    files.setdefault(file, []).append(annotation)
    if not result.unread_list:
        result.missing = [image for image in folder.images if image not in by_file]
    repeated = []
    for image, files in sorted(by_file.items()):
        # Landmarks say all that eye positions do.
        files = {file: faces for file, faces in files.items() if faces[0].eyes is None} or files
        result.faces[image] = next(iter(files.values()), [])
        if len(files) > 1 and not _same_eyes([face for faces in files.values() for face in faces]):
            repeated.append(f"{image.name} ({' and '.join(file.name for file in files)})")
    problems.add_all(
        f"{folder.path}: images that several files annotate. Keep one, or set `annotations`",
        repeated,
    )
    return result


def with_common_points(annotations: list[Annotation], problems: Problems) -> list[Annotation]:
    """Lay named points out alike in every face. A part that a box in XML lacks is hidden."""
    boxed = [annotation for annotation in annotations if annotation.box]
    uses = Counter(name for annotation in boxed for name in annotation.names)
    strays = {name for name, count in uses.items() if count == 1 and len(boxed) >= 10}
    for annotation in boxed:
        if own := strays.intersection(annotation.names):
            problems.add(f"{annotation.where}: no other box has the part {listed(sorted(own))}")
    names = tuple(natural_order(uses.keys() - strays)) or next(
        (annotation.names for annotation in annotations if annotation.names), ()
    )
    if len(names) > MAX_POINTS:
        raise InputError(f"the annotations name {len(names):,} points. The limit is {MAX_POINTS:,}")
    return [
        _laid_out(annotation, names)
        if annotation.names != names and (annotation.box or set(annotation.names) == set(names))
        else annotation
        for annotation in annotations
    ]


def _laid_out(annotation: Annotation, names: tuple[str, ...]) -> Annotation:
    assert annotation.points is not None
    given = dict(zip(annotation.names, annotation.points, strict=True))
    points = np.array([given.get(name, (np.nan, np.nan)) for name in names]).reshape(-1, 2)
    return replace(annotation, points=points, names=names)


def _same_eyes(faces: list[Annotation]) -> bool:
    """XM2VTS's eye positions come both as a list and as a file an image."""
    eyes = [face.eyes for face in faces if face.eyes is not None]
    return len(eyes) == len(faces) and bool(np.ptp(eyes, axis=0).max() <= 1)


def _read(file: Path, entry: Entry, problems: Problems) -> list[Annotation] | None:
    """Faults of single faces go to `problems`, so that the file's other faces are checked too."""
    suffix = file.suffix.lower()
    if suffix == ".pts":
        return [Annotation(str(file), points=read_pts(file))]
    if suffix == ".asf":
        return [read_asf(file)]
    if suffix == ".xml":
        return read_dlib_xml(file, problems)
    if suffix in (".eye", ".pos"):
        return read_eyes(file, problems)
    if suffix != ".txt" or entry.get("annotations"):
        return read_landmark_csv(file, problems, entry.get("subject_column"))
    return read_eyes(file, problems) if _LISTED_EYES.search(read_bytes(file)) else None
