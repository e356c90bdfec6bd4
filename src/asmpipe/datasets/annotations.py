"""A folder's annotations, of any format, each beside its image."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from asmpipe.datasets.files import Entry, Folder
from asmpipe.datasets.image_index import ImageIndex
from asmpipe.errors import InputError
from asmpipe.io.formats.annotation import Annotation, differ_by_number, natural_order
from asmpipe.io.formats.any_format import read_file
from asmpipe.io.formats.text import folded
from asmpipe.problems import Problems, listed

MAX_POINTS = 2000

_FURTHER_FACE = re.compile(r"\.face\d+(?=\.pts$)")  # as `asmpipe locate` names them


@dataclass
class Annotated:
    """`faces` is empty for an image that has no face, or whose annotation could not be read."""

    faces: dict[Path, list[Annotation]] = field(default_factory=dict)
    missing: list[Path] = field(default_factory=list)  # images with no annotation
    surplus: list[Annotation] = field(default_factory=list)  # whose image is not there
    written: dict[Path, str] = field(default_factory=dict)  # the images' names in the files
    unread: list[str] = field(default_factory=list)  # why lists of faces could not be read
    other_files: list[Path] = field(default_factory=list)  # those about something else


def read_annotations(
    folder: Folder, entry: Entry, problems: Problems, crowded: bool = False
) -> Annotated:
    """In a `crowded` set, several files may each list other faces of one image."""
    index, result = ImageIndex(folder), Annotated()
    unread = result.unread
    by_file: dict[Path, dict[Path, list[Annotation]]] = {}
    for file in folder.annotations:
        try:
            found = read_entry_file(file, entry, problems)
        except InputError as error:
            if file.suffix.lower() not in (".pts", ".asf", ".eye", ".ljson"):
                unread.append(str(error))
                continue
            problems.add(str(error), cost=1)
            found = [Annotation(str(file))]
        if not found and file.suffix == ".txt" and not file.stat().st_size:
            found = [Annotation(str(file))] if index.named_like(file) else []  # YOLO's "no object"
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
                    result.surplus.append(replace(annotation, file=file))
                    continue
                files = by_file.setdefault(image, {})
                result.written[image] = (annotation.image or "").replace("\\", "/")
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
        # `locate`'s JSON beside a person's annotations is not one of them.
        files = {file: faces for file, faces in files.items() if not faces[0].predicted} or files
        result.faces[image] = max(files.values(), key=lambda faces: bool(faces[0].box), default=[])
        if crowded:
            result.faces[image] = [face for faces in files.values() for face in faces]
        elif len(files) > 1 and not _agree(list(files.values())):
            repeated.append(f"{image.name} ({' and '.join(file.name for file in files)})")
    problems.add_all("images that several files annotate. Keep one, or set `annotations`", repeated)
    return result


def read_entry_file(file: Path, entry: Entry, problems: Problems) -> list[Annotation]:
    return read_file(file, problems, entry.get("subject_column"), bool(entry.get("annotations")))


def with_common_points(annotations: list[Annotation], problems: Problems) -> list[Annotation]:
    """Lay named points out alike in every face. A point that a face leaves out is hidden."""
    partial = [annotation for annotation in annotations if annotation.omits_hidden]
    uses = Counter(name for annotation in partial for name in annotation.names)
    strays = {name for name, count in uses.items() if count == 1 and len(partial) >= 10}
    for annotation in partial:
        if own := strays.intersection(annotation.names):
            problems.add(
                f"{annotation.where}: no other shape has the part {listed(sorted(own))}", 1
            )
    spellings = {folded(name): name for name in uses if name not in strays}
    for name in uses.keys() - strays - set(spellings.values()):
        if not any({name, spellings[folded(name)]} <= set(one.names) for one in partial):
            problems.add(f"a point is spelt both {name!r} and {spellings[folded(name)]!r}")
    first_names = (annotation.names for annotation in annotations if annotation.names)
    names = tuple(n for n in _order_of(partial) if n not in strays) or next(first_names, ())
    if (
        max([len(names), *(len(a.points) for a in annotations if a.points is not None)])
        > MAX_POINTS
    ):
        raise InputError(f"the annotations have more than {MAX_POINTS:,} points a shape")

    def laid_out(one: Annotation) -> Annotation:
        if one.points is None or one.names in (names, ()):
            return one
        if len(one.names) != len(one.points) or not (one.omits_hidden or {*one.names} == {*names}):
            if len(one.names) == len(names) and not differ_by_number(one.names):
                problems.notes.append(
                    "The files name their points differently, so they go by position."
                )
            return one
        given = dict(zip(one.names, one.points, strict=True))
        points = np.array([given.get(name, (np.nan, np.nan)) for name in names]).reshape(-1, 2)
        covered = {one.names[point] for point in one.occluded}
        occluded = tuple(point for point, name in enumerate(names) if name in covered)
        return replace(one, points=points, names=names, occluded=occluded, contours=(), mirror=())

    return list(map(laid_out, annotations))


def _order_of(partial: list[Annotation]) -> list[str]:
    """By number where the files go by it, and else as in the face with the most points."""
    orders = sorted(dict.fromkeys(one.names for one in partial), key=len, reverse=True)
    names = list(dict.fromkeys(name for order in orders for name in order))
    in_order = all(list(order) == natural_order(order) for order in orders)
    return natural_order(names) if in_order or differ_by_number(names) else names


def _agree(files: list[list[Annotation]]) -> bool:
    """Sets come in several formats at once, as XM2VTS's eyes do in a list and a file an image."""
    flat = [
        np.concatenate([np.ravel(a) for f in faces for a in (f.points, f.eyes) if a is not None])
        for faces in files
    ]
    tolerance = 1 if files[0][0].points is None else 1e-3
    return len(set(map(len, flat))) == 1 and np.allclose(
        flat, flat[0], rtol=0, atol=tolerance, equal_nan=True
    )
