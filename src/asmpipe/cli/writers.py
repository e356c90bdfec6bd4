"""Outputs that take one image's faces at a time, and asmpipe's own CSV and JSON."""

import csv
import json
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Generic, TextIO, TypeVar

import numpy as np

from asmpipe.cli.columns import Columns
from asmpipe.cli.outputs import Outputs, is_stream
from asmpipe.cli.photos import InputImage
from asmpipe.errors import InputError
from asmpipe.io.formats.tables import csv_line, unguarded
from asmpipe.located import LocatedFace

Face = TypeVar("Face")


class Writer(ExitStack, ABC, Generic[Face]):
    """Touches no file before the first `write`. The output is whole when its `with` block ends."""

    writes_files = True  # and not to the terminal, a pipe or a device

    @abstractmethod
    def pending(self, images: Sequence[InputImage], resume: bool) -> list[InputImage]:
        """The images to work on. Raises InputError if that would replace a file to be kept."""

    @abstractmethod
    def write(self, image: InputImage, faces: Sequence[Face]) -> None:
        """Raises InputError for a fault that concerns this image alone."""


class StreamWriter(Writer[Face]):
    """One text for all images: a head, their entries with a separator between, and a tail."""

    head = separator = ""

    def __init__(self, output: Path | None, outputs: Outputs) -> None:
        super().__init__()
        self._output, self._outputs = output, outputs
        self._file = output if output and not is_stream(output) else None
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
        with self._outputs.opened(self._output, self._kept) as stream:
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
