"""The formats that `locate` writes. Each takes one image's faces at a time."""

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
from typing import TextIO

import numpy as np
from PIL import Image

from asmpipe.arrays import Array
from asmpipe.cli.outputs import Outputs
from asmpipe.cli.photos import FURTHER_FACE, InputImage
from asmpipe.errors import InputError
from asmpipe.io.formats.predictions import prediction_header, prediction_row
from asmpipe.io.formats.pts import format_pts
from asmpipe.io.formats.tables import csv_line, unguarded
from asmpipe.located import LocatedFace, align
from asmpipe.model import Model
from asmpipe.shapes.eyelids import eye_outlines

JSON_FIELDS = ("points", "box", "score", "expected_errors")
POSE_COLUMNS = ("yaw", "pitch", "roll", "left_eye_open", "right_eye_open")


class Columns:
    """What is written of a face. Raises InputError if the model cannot give what was asked for."""

    def __init__(self, model: Model, pose: bool, crops: Path | None) -> None:
        scheme, mean, head = model.anatomy
        if pose and head is None and not eye_outlines(scheme, mean):
            raise InputError("--pose needs a model of faces, with eyes and a mirror map")
        if crops and scheme.eyes is None:
            raise InputError("--crops needs a model whose scheme has eyes")
        if crops and crops.is_file():
            raise InputError(f"--crops needs a folder, and {crops} is a file")
        self._pose = pose
        self.header = [*prediction_header(scheme.size), *POSE_COLUMNS * pose]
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


class Writer(ExitStack, ABC):
    """Touches no file before the first `write`. The output is whole when its `with` block ends."""

    writes_files = True  # and not to the terminal, a pipe or a device

    @abstractmethod
    def pending(self, images: Sequence[InputImage], resume: bool) -> list[InputImage]:
        """The images to work on. Raises InputError if that would replace a file to be kept."""

    @abstractmethod
    def write(self, image: InputImage, faces: Sequence[LocatedFace]) -> None:
        """Raises InputError for a fault that concerns this image alone."""


def choose_format(output: Path | None, form: str | None) -> str:
    if form == "pts":
        if output is None or output.is_file():
            raise InputError("--format pts needs --output FOLDER")
        return form
    if output and output.is_dir():
        raise InputError(f"{output} is a folder: name a file, or add --format pts")
    form = form or (output.suffix.lower().removeprefix(".") if output else "csv")
    if form not in ("csv", "json"):
        raise InputError(f"{output}: name a .csv or .json file, or a folder with --format pts")
    return form


def make_writer(output: Path | None, form: str, columns: Columns, outputs: Outputs) -> Writer:
    if output and form == "pts":
        return PtsWriter(output, outputs)
    return (JsonWriter if form == "json" else CsvWriter)(output, outputs, columns)


class StreamWriter(Writer):
    """One text for all images: a head, their entries with a separator between, and a tail."""

    head = separator = tail = ""

    def __init__(self, output: Path | None, outputs: Outputs, columns: Columns) -> None:
        super().__init__()
        self._output, self._outputs, self._columns = output, outputs, columns
        self._file = output if output and (output.is_file() or not output.exists()) else None
        self.writes_files = self._file is not None
        self._stream: TextIO | None = None
        self._continues = False

    @abstractmethod
    def entry(self, name: str, faces: Sequence[LocatedFace]) -> str: ...

    @abstractmethod
    def missing(self, images: Sequence[InputImage], earlier: TextIO) -> list[InputImage]:
        """Those with no entry in an earlier output."""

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
        self._continues = True
        with self._file.open(encoding="utf-8", newline="") as earlier:
            return self.missing(images, earlier)

    def write(self, image: InputImage, faces: Sequence[LocatedFace]) -> None:
        lead = self.separator if self._stream or self._continues else self.head
        self._stream = self._stream or self.enter_context(self._opened())
        self._stream.write(lead + self.entry(image.name, faces))

    @contextmanager
    def _opened(self) -> Iterator[TextIO]:
        with self._outputs.replacing(self._file) if self._file else nullcontext() as scratch:
            if scratch and self._file and self._continues:
                shutil.copyfile(self._file, scratch)
                os.truncate(scratch, scratch.stat().st_size - len(self.tail))
            path = scratch or self._output  # a pipe or a device is written directly
            opened = path and path.open("a", encoding="utf-8", newline="")
            with opened or nullcontext(sys.stdout) as stream:
                yield stream
                stream.write(self.tail)


class CsvWriter(StreamWriter):
    def __init__(self, output: Path | None, outputs: Outputs, columns: Columns) -> None:
        super().__init__(output, outputs, columns)
        self.head = csv_line(columns.header)

    def entry(self, name: str, faces: Sequence[LocatedFace]) -> str:
        return "".join(csv_line([name, *row]) for row in self._columns.rows(faces))

    def missing(self, images: Sequence[InputImage], earlier: TextIO) -> list[InputImage]:
        next(earlier)
        # Names are compared as they are written, which escapes any that is not valid Unicode.
        done = {csv_line([unguarded(row[0])]) for row in csv.reader(earlier)}
        return [image for image in images if csv_line([image.name]) not in done]


class JsonWriter(StreamWriter):
    """A list with an image a line."""

    head, separator, tail = "[\n", ",\n", "\n]\n"

    def entry(self, name: str, faces: Sequence[LocatedFace]) -> str:
        keys = self._columns.json_fields
        described = [{key: _rounded(getattr(face, key)) for key in keys} for face in faces]
        return json.dumps({"image": name, "faces": described})

    def missing(self, images: Sequence[InputImage], earlier: TextIO) -> list[InputImage]:
        done = {json.loads(line.rstrip(",\n"))["image"] for line in earlier if line[0] == "{"}
        return [image for image in images if image.name not in done]


def _rounded(value: object) -> object:
    return None if value is None else np.asarray(value, float).round(3).tolist()


class PtsWriter(Writer):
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

    def write(self, image: InputImage, faces: Sequence[LocatedFace]) -> None:
        shapes = {self._path(image, index): face.points for index, face in enumerate(faces)}
        try:
            # An earlier call may have found more faces, which must not pass for this one's.
            for path in self._earlier(image):
                if path not in shapes:
                    self._outputs.remove(path)
            # The first face's file comes last, since it marks the image as done.
            for path in reversed(shapes):
                with self._outputs.replacing(path) as scratch:
                    scratch.write_text(format_pts(shapes[path]), encoding="utf-8", newline="")
        except OSError as error:
            raise InputError(f"{image.path}: cannot write {path} ({error.strerror})") from error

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
