"""`asmpipe convert`: annotations from any format that is read to any that is written."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from asmpipe.cli.console import say
from asmpipe.cli.output_formats import FOLDER_FORMATS, annotation_writer, choose_format
from asmpipe.cli.outputs import Outputs
from asmpipe.cli.photos import InputImage, named_images
from asmpipe.cli.writers import StreamWriter
from asmpipe.datasets.files import is_image
from asmpipe.datasets.source import Source, read_source
from asmpipe.errors import InputError
from asmpipe.io.atomic import real_path
from asmpipe.io.formats.annotation import Annotation
from asmpipe.io.formats.landmark_csv import coordinate_columns
from asmpipe.io.formats.predictions import LEADING_COLUMNS, prediction_row
from asmpipe.io.formats.tables import csv_line
from asmpipe.problems import counted
from asmpipe.shapes.procrustes import generalised_procrustes
from asmpipe.shapes.recognition import Likeness, likeness
from asmpipe.shapes.schemes import SCHEMES, Scheme

SIZED_FORMATS = ("coco", "cvat", "labelme", "tps")  # which need each image's size
# What each format has no place for.
LACKS = {
    "csv": ("occlusion flags", "skeleton"),
    "coco": ("subjects",),
    "cvat": ("subjects",),
    "labelme": ("subjects", "skeleton"),
    "dlib": ("subjects", "skeleton", "occlusion flags", "fractions of a pixel"),
    "tps": ("subjects", "skeleton", "occlusion flags", "boxes", "point names"),
    "pts": ("subjects", "skeleton", "occlusion flags", "boxes", "point names"),
}


def run(
    source: Path,
    output: Path | None,
    form: str | None,
    images: Path | None,
    overwrite: bool,
    **settings: str | None,
) -> int:
    form = choose_format(output, form, ("csv", "tps"))
    read = read_source(source, settings, images, sizes=form in SIZED_FORMATS, check=True)
    faces = [face for image in read.images for face in image.faces]
    scheme, outputs = _scheme_of(faces), _KeepingSources(read.files, overwrite)
    writer = (
        TableWriter(output, outputs, scheme, faces)
        if form == "csv"
        else annotation_writer(output, form, scheme, min(faces, key=_hidden_points), outputs)
    )
    listing = _listing(read, output, form)
    writer.pending(listing, resume=False)
    with writer:
        for image, annotated in zip(listing, read.images, strict=True):
            writer.write(image, annotated.faces)
    for note in read.notes:
        say(note)
    if lost := sorted(_contents(faces).intersection(LACKS[form])):
        say(f"{form} has no place for the {', '.join(lost)}")
    if writer.writes_files:
        say(f"wrote {counted(len(faces), 'shape')} in {counted(len(listing), 'image')}")
    return 0


class _KeepingSources(Outputs):
    """Not even --overwrite replaces an image, or a file that was read."""

    def __init__(self, sources: Sequence[Path], overwrite: bool) -> None:
        super().__init__("convert", overwrite)
        self._sources = set(map(real_path, sources))

    def check(self, path: Path) -> None:
        if is_image(real_path(path)) or real_path(path) in self._sources:
            raise InputError(f"--output {path} would replace an image or an input")
        super().check(path)


class TableWriter(StreamWriter[Annotation]):
    """Boxes and scores go in `locate`'s columns. Columns that no face fills are left out."""

    def __init__(
        self, output: Path | None, outputs: Outputs, scheme: Scheme, faces: Sequence[Annotation]
    ) -> None:
        super().__init__(output, outputs)
        self._leading = len(LEADING_COLUMNS) if any(face.box for face in faces) else 1
        self._subjects = any(face.subject for face in faces)
        self._nothing = Annotation("", points=np.full((scheme.size, 2), np.nan))
        leading = [*LEADING_COLUMNS[: self._leading], *["subject"] * self._subjects]
        self.head = csv_line([*leading, *coordinate_columns(scheme.point_names())])

    def entry(self, image: InputImage, faces: Sequence[Annotation]) -> str:
        return "".join(self._row(image.name, face) for face in faces or [self._nothing])

    def _row(self, name: str, face: Annotation) -> str:
        box, points = face.box or np.full(4, np.nan), np.asarray(face.points)
        cells = prediction_row(name, box, face.score, points)
        cells[self._leading : len(LEADING_COLUMNS)] = [face.subject] * self._subjects
        return csv_line(cells)


def _hidden_points(face: Annotation) -> int:
    return int(np.isnan(np.asarray(face.points)[:, 0]).sum())


def _scheme_of(faces: Sequence[Annotation]) -> Scheme:
    """The files' own names and skeleton. A known scheme lends its lines to files with none."""
    shapes = np.array([face.points for face in faces[:: len(faces) // 200 + 1]])
    size, first = shapes.shape[1], faces[0]
    scheme = Scheme("", size, first.contours)
    for known in SCHEMES.values():
        whole = known.size == size and not np.isnan(shapes).all(axis=0).any()
        if whole and likeness(known, generalised_procrustes(shapes)[0]) is Likeness.SAME:
            scheme = replace(known, contours=first.contours or known.contours)
    return replace(scheme, names=first.names)


def _listing(read: Source, output: Path | None, form: str) -> list[InputImage]:
    """An image that is not at hand is taken to lie with the output."""
    base = Path(os.path.normpath((output or Path()).absolute()))
    base = base if form in FOLDER_FORMATS else base.parent
    # A name in a file must not lead a file that is named after it out of the output's folder.
    inside = [
        [p for p in image.name.split("/") if p not in ("", ".", "..")] for image in read.images
    ]
    stems = named_images([base.joinpath(*parts or "_") for parts in inside], base)
    if form in FOLDER_FORMATS and len({each.stem for each in stems}) < len(stems):
        raise InputError("two images would share a file. Name their folder with --images")
    return [
        InputImage(image.path or base / image.name, image.name, each.stem, image.size)
        for image, each in zip(read.images, stems, strict=True)
    ]


def _contents(faces: Sequence[Annotation]) -> set[str]:
    present = {
        "subjects": any(face.subject for face in faces),
        "skeleton": bool(faces[0].contours),
        "occlusion flags": any(face.occluded for face in faces),
        "boxes": any(face.box for face in faces),
        "point names": not all(map(str.isdecimal, faces[0].names)),
        "fractions of a pixel": any((np.asarray(face.points) % 1 > 0).any() for face in faces),
    }
    return {what for what in present if present[what]}
