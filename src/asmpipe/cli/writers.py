"""The outputs of `locate` and `convert`. Each takes one image's faces at a time."""

import csv
import json
import os
import shutil
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from functools import cache
from pathlib import Path
from typing import Generic, TextIO, TypeVar

import numpy as np
from PIL import Image

from asmpipe.arrays import Array
from asmpipe.cli.console import say
from asmpipe.cli.outputs import Outputs
from asmpipe.cli.photos import FURTHER_FACE, InputImage
from asmpipe.errors import InputError
from asmpipe.io.formats.annotation import Annotation
from asmpipe.io.formats.any_format import read_file
from asmpipe.io.formats.coco import Coco
from asmpipe.io.formats.cvat import Cvat
from asmpipe.io.formats.dlib_xml import Dlib
from asmpipe.io.formats.document import AnnotatedImage, Document
from asmpipe.io.formats.labelme import format_labelme
from asmpipe.io.formats.landmark_csv import coordinate_columns
from asmpipe.io.formats.predictions import LEADING_COLUMNS, numbered_columns, prediction_row
from asmpipe.io.formats.pts import format_pts
from asmpipe.io.formats.tables import csv_line, unguarded
from asmpipe.io.formats.tps import Tps
from asmpipe.located import LocatedFace, align
from asmpipe.model import Model
from asmpipe.problems import Problems
from asmpipe.shapes.eyelids import eye_outlines
from asmpipe.shapes.schemes import Scheme

JSON_FIELDS = ("points", "box", "score", "expected_errors")
POSE_COLUMNS = ("yaw", "pitch", "roll", "left_eye_open", "right_eye_open")
DOCUMENTS: dict[str, type[Document]] = {"coco": Coco, "cvat": Cvat, "dlib": Dlib, "tps": Tps}
FOLDER_FORMATS = ("pts", "labelme")

Face = TypeVar("Face")


class Columns:
    """What is written of a face. Raises InputError if the model cannot give what was asked for."""

    def __init__(self, model: Model, pose: bool, crops: Path | None, names: bool = False) -> None:
        scheme, mean, head = model.anatomy
        if pose and head is None and not eye_outlines(scheme, mean):
            raise InputError("--pose needs a model of faces, with eyes and a mirror map")
        if crops and scheme.eyes is None:
            raise InputError("--crops needs a model whose scheme has eyes")
        if crops and crops.is_file():
            raise InputError(f"--crops needs a folder, and {crops} is a file")
        self._pose, self.scheme = pose, scheme
        self.example = Annotation("", points=model.shape_model.mean)
        points = (
            coordinate_columns(scheme.point_names()) if names else numbered_columns(scheme.size)
        )
        self.header = [*LEADING_COLUMNS, *points, *POSE_COLUMNS * pose]
        self.json_fields = (*JSON_FIELDS, *("pose", "eye_openness") * pose)

    def rows(self, faces: Sequence[LocatedFace]) -> list[list[object]]:
        """The CSV rows of one image, without its name. With no face, there is one empty row."""
        return list(map(self._cells, faces)) or [[None] * (len(self.header) - 1)]

    def _cells(self, face: LocatedFace) -> list[object]:
        cells = prediction_row("", face.box, face.score, face.points)[1:]
        if self._pose:
            values = [*(face.pose or [np.nan] * 3), *(face.eye_openness or [np.nan] * 2)]
            cells += [round(value, 2) for value in values]
        return cells


def write_crops(pixels: Array, faces: Mapping[Path, LocatedFace], outputs: Outputs) -> None:
    for path, face in faces.items():
        with outputs.replacing(path) as scratch:
            Image.fromarray(align(pixels, face)).save(scratch, "PNG", compress_level=1)


class Writer(ExitStack, ABC, Generic[Face]):
    """Touches no file before the first `write`. The output is whole when its `with` block ends."""

    writes_files = True  # and not to the terminal, a pipe or a device

    @abstractmethod
    def pending(self, images: Sequence[InputImage], resume: bool) -> list[InputImage]:
        """The images to work on. Raises InputError if that would replace a file to be kept."""

    @abstractmethod
    def write(self, image: InputImage, faces: Sequence[Face]) -> None:
        """Raises InputError for a fault that concerns this image alone."""


def choose_format(output: Path | None, form: str | None, guessed: Sequence[str]) -> str:
    """The extensions that are `guessed` stand for the format of their name."""
    if form in FOLDER_FORMATS:
        if output is None or output.is_file():
            raise InputError(f"--format {form} needs --output FOLDER")
        return form
    if output and output.is_dir():
        raise InputError(f"{output} is a folder: name a file, or add --format pts")
    suffix = output.suffix.lower().removeprefix(".") if output else "csv"
    if not form and suffix not in guessed:
        files = " or ".join(f".{each}" for each in guessed)
        raise InputError(f"{output}: name a {files} file, or choose a --format")
    return form or suffix


def make_writer(
    output: Path | None, form: str, columns: Columns, outputs: Outputs
) -> Writer[LocatedFace]:
    if form in ("csv", "json"):
        return (JsonWriter if form == "json" else CsvWriter)(output, outputs, columns)
    return AsAnnotations(annotation_writer(output, form, columns.scheme, columns.example, outputs))


def annotation_writer(
    output: Path | None, form: str, scheme: Scheme, example: Annotation, outputs: Outputs
) -> Writer[Annotation]:
    """`example` gives the kind of object and a typical shape, for the formats that hold them."""
    assert example.points is not None
    label = example.label or ("face" if scheme.eyes else "object")
    if form in DOCUMENTS:
        return DocumentWriter(output, outputs, DOCUMENTS[form](scheme, label, example.points))
    assert output
    return (
        PtsWriter(output, outputs)
        if form == "pts"
        else LabelmeWriter(output, outputs, scheme, label)
    )


class Relay(Writer[LocatedFace], Generic[Face]):
    """Passes its work on to another writer."""

    def __init__(self, inner: Writer[Face]) -> None:
        super().__init__()
        self.inner, self.writes_files = self.enter_context(inner), inner.writes_files

    def pending(self, images: Sequence[InputImage], resume: bool) -> list[InputImage]:
        return self.inner.pending(images, resume)


class AsAnnotations(Relay[Annotation]):
    def write(self, image: InputImage, faces: Sequence[LocatedFace]) -> None:
        marked = [Annotation(image.name, None, f.points, box=f.box, score=f.score) for f in faces]
        self.inner.write(image, marked)


class LeastSureFirst(Relay[LocatedFace]):
    """Holds the images back to the end. Each goes by its lowest score, which is 0 with no face."""

    def __init__(self, inner: Writer[LocatedFace]) -> None:
        super().__init__(inner)
        self._held: list[tuple[InputImage, Sequence[LocatedFace]]] = []
        self.callback(self._release)

    def write(self, image: InputImage, faces: Sequence[LocatedFace]) -> None:
        self._held.append((image, faces))

    def _release(self) -> None:
        self._held.sort(key=lambda held: min((face.score or 0 for face in held[1]), default=0))
        for image, faces in self._held:
            try:
                self.inner.write(image, faces)
            except InputError as error:  # which must not cost the other images
                say(str(error))


class StreamWriter(Writer[Face]):
    """One text for all images: a head, their entries with a separator between, and a tail."""

    head = separator = ""

    def __init__(self, output: Path | None, outputs: Outputs) -> None:
        super().__init__()
        self._output, self._outputs = output, outputs
        self._file = output if output and (output.is_file() or not output.exists()) else None
        self.writes_files = self._file is not None
        self._stream: TextIO | None = None
        self._kept = 0  # the bytes of an earlier output that this one goes on from

    @abstractmethod
    def entry(self, image: InputImage, faces: Sequence[Face]) -> str: ...

    def tail(self) -> str:
        return ""

    def missing(self, images: Sequence[InputImage], earlier: TextIO) -> list[InputImage]:
        """Those with no entry in an earlier output."""
        raise InputError(f"cannot resume {self._file}")

    def pending(self, images: Sequence[InputImage], resume: bool) -> list[InputImage]:
        if not self._file:
            if resume:
                raise InputError("--resume needs --output, with a file or a folder")
            return list(images)
        self._outputs.check(self._file)
        if not (resume and self._file.exists() and self._file.stat().st_size):
            return list(images)
        if not self._outputs.is_current(self._file):
            raise InputError(
                f"cannot resume {self._file}: it was edited, or written for another folder, "
                "model or options"
            )
        with self._file.open(encoding="utf-8", newline="") as earlier:
            missing = self.missing(images, earlier)
        self._kept = self._file.stat().st_size - len(self.tail().encode())
        return missing

    def write(self, image: InputImage, faces: Sequence[Face]) -> None:
        text = (self.separator if self._stream or self._kept else self.head) + self.entry(
            image, faces
        )
        self._stream = self._stream or self.enter_context(self._opened())
        self._stream.write(text)

    @contextmanager
    def _opened(self) -> Iterator[TextIO]:
        with self._outputs.replacing(self._file) if self._file else nullcontext() as scratch:
            if scratch and self._file and self._kept:
                shutil.copyfile(self._file, scratch)
                os.truncate(scratch, self._kept)
            path = scratch or self._output  # a pipe or a device is written directly
            opened = path and path.open("a", encoding="utf-8", newline="")
            with opened or nullcontext(sys.stdout) as stream:
                yield stream
                stream.write(self.tail())


class CsvWriter(StreamWriter[LocatedFace]):
    def __init__(self, output: Path | None, outputs: Outputs, columns: Columns) -> None:
        super().__init__(output, outputs)
        self.head, self._columns = csv_line(columns.header), columns

    def entry(self, image: InputImage, faces: Sequence[LocatedFace]) -> str:
        return "".join(csv_line([image.name, *row]) for row in self._columns.rows(faces))

    def missing(self, images: Sequence[InputImage], earlier: TextIO) -> list[InputImage]:
        next(earlier)
        # Names are compared as they are written, which escapes any that is not valid Unicode.
        done = {csv_line([unguarded(row[0])]) for row in csv.reader(earlier)}
        return [image for image in images if csv_line([image.name]) not in done]


class JsonWriter(StreamWriter[LocatedFace]):
    """A list with an image a line."""

    head, separator = "[\n", ",\n"

    def __init__(self, output: Path | None, outputs: Outputs, columns: Columns) -> None:
        super().__init__(output, outputs)
        self._columns = columns

    def tail(self) -> str:
        return "\n]\n"

    def entry(self, image: InputImage, faces: Sequence[LocatedFace]) -> str:
        keys = self._columns.json_fields
        described = [{key: _rounded(getattr(face, key)) for key in keys} for face in faces]
        named = {"names": names} if (names := self._columns.scheme.names) else {}
        return json.dumps({"image": image.name, "faces": [face | named for face in described]})

    def missing(self, images: Sequence[InputImage], earlier: TextIO) -> list[InputImage]:
        done = {json.loads(line.rstrip(",\n"))["image"] for line in earlier if line[0] == "{"}
        return [image for image in images if image.name not in done]


def _rounded(value: object) -> object:
    return None if value is None else np.asarray(value, float).round(3).tolist()


class DocumentWriter(StreamWriter[Annotation]):
    def __init__(self, output: Path | None, outputs: Outputs, document: Document) -> None:
        super().__init__(output, outputs)
        self.head, self._document = document.head(), document

    def entry(self, image: InputImage, faces: Sequence[Annotation]) -> str:
        return self._document.add(AnnotatedImage(self._name(image), image.path, image.size, faces))

    def tail(self) -> str:
        return self._document.tail()

    def missing(self, images: Sequence[InputImage], earlier: TextIO) -> list[InputImage]:
        self._document.continue_after(
            read_file(Path(earlier.name), Problems(), suffix=self._document.suffix)
        )
        return [image for image in images if self._name(image) not in self._document.sizes]

    def _name(self, image: InputImage) -> str:
        if self._file and self._document.relative:
            return image.seen_from(self._file.parent).strip()
        return image.name.strip()


class LabelmeWriter(Writer[Annotation]):
    """NAME.json for each image, with or without faces."""

    def __init__(self, folder: Path, outputs: Outputs, scheme: Scheme, label: str) -> None:
        super().__init__()
        self._folder, self._outputs, self._scheme, self._label = folder, outputs, scheme, label

    def pending(self, images: Sequence[InputImage], resume: bool) -> list[InputImage]:
        todo = [i for i in images if not (resume and self._outputs.is_current(self._path(i)))]
        for image in todo:
            self._outputs.check(self._path(image))
        return todo

    def write(self, image: InputImage, faces: Sequence[Annotation]) -> None:
        path = self._path(image)
        marked = AnnotatedImage(image.seen_from(path.parent), image.path, image.size, faces)
        _write_file(image, path, format_labelme(marked, self._scheme, self._label), self._outputs)

    def _path(self, image: InputImage) -> Path:
        return self._folder / f"{image.stem}.json"


def _write_file(image: InputImage, path: Path, text: str | None, outputs: Outputs) -> None:
    """With no text, the file is removed."""
    try:
        if text is None:
            return outputs.remove(path)
        with outputs.replacing(path) as scratch:
            scratch.write_text(text, encoding="utf-8", newline="")
    except OSError as error:
        raise InputError(f"{image.path}: cannot write {path} ({error.strerror})") from error


class PtsWriter(Writer[Annotation]):
    """A file a face: NAME.pts, NAME.face2.pts and so on."""

    def __init__(self, folder: Path, outputs: Outputs) -> None:
        super().__init__()
        self._folder, self._outputs = folder, outputs
        self._further_faces = cache(_further_faces)

    def pending(self, images: Sequence[InputImage], resume: bool) -> list[InputImage]:
        todo = [i for i in images if not (resume and self._outputs.is_current(self._path(i, 0)))]
        for image in todo:
            for path in self._earlier(image):
                self._outputs.check(path)
        return todo

    def write(self, image: InputImage, faces: Sequence[Annotation]) -> None:
        shapes = [face.points for face in faces if face.points is not None]
        texts = {self._path(image, index): format_pts(each) for index, each in enumerate(shapes)}
        # An earlier call may have found more faces, which must not pass for this one's.
        # The first face's file comes last, since it marks the image as done.
        for path in [
            *(path for path in self._earlier(image) if path not in texts),
            *reversed(texts),
        ]:
            _write_file(image, path, texts.get(path), self._outputs)

    def _path(self, image: InputImage, index: int) -> Path:
        return self._folder / f"{image.stem}{f'.face{index + 1}' if index else ''}.pts"

    def _earlier(self, image: InputImage) -> list[Path]:
        first = self._path(image, 0)
        return [first, *self._further_faces(first.parent).get(first.stem, ())]


def _further_faces(folder: Path) -> dict[str, list[Path]]:
    """The folder's NAME.face2.pts and so on, by NAME."""
    files: dict[str, list[Path]] = {}
    with suppress(OSError):  # a folder that cannot be listed is named when it is written to
        for path in folder.glob("*.face*.pts"):
            files.setdefault(FURTHER_FACE.sub("", path.stem), []).append(path)
    return files
