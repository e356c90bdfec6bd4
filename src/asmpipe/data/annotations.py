"""A folder's annotations, of any format, each beside its image."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from asmpipe.data.files import TABLE_SUFFIXES, XM2VTS_NAME, Entry, Folder
from asmpipe.data.formats.annotation import Annotation, natural_order
from asmpipe.data.formats.asf import read_asf
from asmpipe.data.formats.dlib_xml import read_dlib_xml
from asmpipe.data.formats.eyes import read_eyes
from asmpipe.data.formats.landmark_csv import read_landmark_csv
from asmpipe.data.formats.pts import read_pts
from asmpipe.data.formats.text import read_bytes
from asmpipe.data.matching import ImageIndex
from asmpipe.data.problems import Problems

MAX_POINTS = 2000

_LISTED_EYES = re.compile(XM2VTS_NAME.pattern.encode() + rb"\S*[ \t,;]+\d", re.IGNORECASE)


@dataclass
class Annotated:
    """`faces` is empty for an image that has no face, or whose annotation could not be read."""

    faces: dict[Path, list[Annotation]] = field(default_factory=dict)
    surplus: list[Annotation] = field(default_factory=list)  # whose image is not there
    unread_list: bool = False  # so that an image may only seem to lack an annotation
    other_files: list[Path] = field(default_factory=list)  # tables and XML of something else


def read_annotations(folder: Folder, entry: Entry, problems: Problems) -> Annotated:
    index, result = ImageIndex(folder), Annotated()
    by_file: dict[Path, dict[Path, list[Annotation]]] = {}
    for file in folder.annotations:
        found: list[Annotation] | None = []
        with problems.collect():
            found = _read(file, entry)
        if found is None:
            result.other_files.append(file)
        elif not found:
            with problems.collect():
                image = index.named_like(file, str(file))
                if image:
                    by_file.setdefault(image, {})
                result.unread_list |= image is None and file.suffix.lower() not in (".pts", ".asf")
        for annotation in found or ():
            with problems.collect():
                if annotation.image is None:
                    image = index.named_like(file, annotation.where)
                else:
                    image = index.named_in(file, annotation.image, annotation.where)
                if image is None:
                    result.surplus.append(annotation)
                else:
                    by_file.setdefault(image, {}).setdefault(file, []).append(annotation)
    repeated = []
    for image, files in sorted(by_file.items()):
        # Landmarks say all that eye positions do.
        shapes = {f: found for f, found in files.items() if found[0].eyes is None} or files
        faces = next(iter(shapes.values()), [])
        result.faces[image] = [f for f in faces if f.points is not None or f.eyes is not None]
        if len(shapes) > 1 and not _agree(list(shapes.values())):
            repeated.append(f"{image.name} ({' and '.join(file.name for file in shapes)})")
    problems.add_all(
        f"{folder.path}: images that several files annotate. Choose one with `annotations`",
        repeated,
    )
    return result


def with_common_points(annotations: list[Annotation]) -> list[Annotation]:
    """Lay named points out alike in every face. A name that a face lacks is a hidden point."""
    layouts = {annotation.names for annotation in annotations if annotation.names}
    names = natural_order({name for layout in layouts for name in layout})
    from_columns = all(annotation.box is None for annotation in annotations)
    if len(names) > MAX_POINTS or (from_columns and len(layouts) <= 1):
        return annotations
    rows = {name: row for row, name in enumerate(names)}
    result = []
    for annotation in annotations:
        if annotation.names:
            points = np.full((len(names), 2), np.nan)
            points[[rows[name] for name in annotation.names]] = annotation.points
            annotation = replace(annotation, points=points, names=tuple(names))
        result.append(annotation)
    return result


def _agree(files: list[list[Annotation]]) -> bool:
    """XM2VTS's eyes come both as a list and as a file an image."""
    eyes = [face.eyes for faces in files for face in faces]
    return all(one is not None and np.allclose(one, eyes[0], atol=1) for one in eyes)  # type: ignore[arg-type]


def _read(file: Path, entry: Entry) -> list[Annotation] | None:
    suffix = file.suffix.lower()
    if suffix == ".pts":
        return [Annotation(str(file), points=read_pts(file))]
    if suffix == ".asf":
        return [read_asf(file)]
    if suffix == ".xml":
        return read_dlib_xml(file)
    if suffix in (".eye", ".pos"):
        return read_eyes(file)
    if suffix in TABLE_SUFFIXES or entry["kind"] == "folder":
        return read_landmark_csv(file, entry.get("subject_column"))
    return read_eyes(file) if _LISTED_EYES.search(read_bytes(file)) else None
