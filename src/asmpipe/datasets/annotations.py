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

_LISTED_EYES = re.compile(rb"\d{3}_[1-4]_[lr]?[12]\S*[ \t,;]+\d", re.IGNORECASE)  # XM2VTS's
_FURTHER_FACE = re.compile(r"\.face\d+(?=\.pts$)")  # as `asmpipe locate` names them


@dataclass
class Annotated:
    """`faces` is empty for an image that has no face, or whose annotation could not be read."""

    faces: dict[Path, list[Annotation]] = field(default_factory=dict)
    missing: list[Path] = field(default_factory=list)  # images with no annotation
    surplus: list[Annotation] = field(default_factory=list)  # whose image is not there
    other_files: list[Path] = field(default_factory=list)  # tables and XML of something else


def read_annotations(folder: Folder, entry: Entry, problems: Problems) -> Annotated:
    index, result, unread = ImageIndex(folder), Annotated(), []
    by_file: dict[Path, dict[Path, list[Annotation]]] = {}
    for file in folder.annotations:
        try:
            found = _read(file, entry, problems)
        except InputError as error:
            if file.suffix.lower() not in (".pts", ".asf", ".eye"):
                unread.append(str(error))
                continue
            problems.add(str(error), cost=1)
            found = [Annotation(str(file))]
        if not found:
            result.other_files.append(file)
        for annotation in found:
            with problems.collect():
                if annotation.image:
                    image = index.named_in(file, annotation.image, annotation.where)
                elif not (image := index.named_like(file)):
                    file = Path(_FURTHER_FACE.sub("", str(file)))
                    image = index.named_like(file)
                if image is None:
                    result.surplus.append(annotation)
                    continue
                files = by_file.setdefault(image, {})
                if annotation.points is not None or annotation.eyes is not None:
                    files.setdefault(file, []).append(annotation)
    result.missing = [image for image in folder.images if image not in by_file and image.exists()]
    # A list that cannot be read matters only if some image may have needed it.
    if unread and result.missing:
        problems.add("\n".join(unread))
        result.missing = []
    problems.note_all("Passed over files that could not be read", unread)
    repeated = []
    for image, files in sorted(by_file.items()):
        # Landmarks say all that eye positions do.
        files = {file: faces for file, faces in files.items() if faces[0].eyes is None} or files
        result.faces[image] = next(iter(files.values()), [])
        if len(files) > 1 and not _same_eyes([face for faces in files.values() for face in faces]):
            repeated.append(f"{image.name} ({' and '.join(file.name for file in files)})")
    problems.add_all("images that several files annotate. Keep one, or set `annotations`", repeated)
    return result


def with_common_points(annotations: list[Annotation], problems: Problems) -> list[Annotation]:
    """Lay named points out alike in every face. A part that a box in XML lacks is hidden."""
    boxed = [annotation for annotation in annotations if annotation.box]
    uses = Counter(name for annotation in boxed for name in annotation.names)
    strays = {name for name, count in uses.items() if count == 1 and len(boxed) >= 10}
    for annotation in boxed:
        if own := strays.intersection(annotation.names):
            problems.add(f"{annotation.where}: no other box has the part {listed(sorted(own))}", 1)
    first_names = (annotation.names for annotation in annotations if annotation.names)
    names = tuple(natural_order(uses.keys() - strays)) or next(first_names, ())
    if (
        max([len(names), *(len(a.points) for a in annotations if a.points is not None)])
        > MAX_POINTS
    ):
        raise InputError(f"the annotations have more than {MAX_POINTS:,} points a shape")

    def laid_out(one: Annotation) -> Annotation:
        if one.points is None or one.names == names or not (one.box or {*one.names} == {*names}):
            return one
        given = dict(zip(one.names, one.points, strict=True))
        points = np.array([given.get(name, (np.nan, np.nan)) for name in names]).reshape(-1, 2)
        return replace(one, points=points, names=names)

    return list(map(laid_out, annotations))


def _same_eyes(faces: list[Annotation]) -> bool:
    """XM2VTS's eye positions come both as a list and as a file an image."""
    eyes = [face.eyes for face in faces if face.eyes is not None]
    return len(eyes) == len(faces) and bool(np.ptp(eyes, axis=0).max() <= 1)


def _read(file: Path, entry: Entry, problems: Problems) -> list[Annotation]:
    """Faults of single faces go to `problems`, so that the file's other faces are checked too."""
    match file.suffix.lower():
        case ".pts":
            return [Annotation(str(file), points=read_pts(file))]
        case ".asf":
            return [read_asf(file)]
        case ".xml":
            return read_dlib_xml(file, problems)
        case ".eye" | ".pos":
            return read_eyes(file, problems)
        case ".txt" if not entry.get("annotations"):
            return read_eyes(file, problems) if _LISTED_EYES.search(read_bytes(file)) else []
    return read_landmark_csv(file, problems, entry.get("subject_column"))
