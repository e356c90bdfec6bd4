"""The formats that `locate` writes. Each takes one photo's faces at a time."""

import json
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from itertools import chain, repeat
from pathlib import Path
from typing import TextIO

import numpy as np

from asmpipe.cli.photos import Photo
from asmpipe.errors import InputError
from asmpipe.io.atomic import atomic, write_text
from asmpipe.io.formats.predictions import prediction_header, prediction_row
from asmpipe.io.formats.pts import format_pts
from asmpipe.io.formats.tables import csv_line
from asmpipe.model import LocatedFace

Write = Callable[[Photo, Sequence[LocatedFace]], None]


def choose_format(output: Path | None, form: str | None) -> str:
    if form == "pts":
        if output is None or output.is_file():
            raise InputError("--format pts needs --output FOLDER")
        return form
    if output and output.is_dir():
        raise InputError(f"{output} is a folder: name a file, or add --format pts")
    form = form or (output.suffix.lower().removeprefix(".") if output else "csv")
    if form not in ("csv", "json"):
        raise InputError(
            f"{output}: name a .csv or .json file, or a folder with --format pts",
        )
    return form


def open_writer(output: Path | None, form: str, size: int) -> AbstractContextManager[Write]:
    if output and form == "pts":
        return _pts(output)
    return _json(output) if form == "json" else _csv(output, size)


def pts_path(folder: Path, photo: Photo, index: int = 0) -> Path:
    return folder / f"{photo.stem}{f'.face{index + 1}' if index else ''}.pts"


@contextmanager
def _stream(output: Path | None) -> Iterator[TextIO]:
    if output is None or output.is_char_device() or output.is_fifo():
        with output.open("w", encoding="utf-8") if output else nullcontext(sys.stdout) as stream:
            yield stream
    else:
        with atomic(output) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
            yield file


@contextmanager
def _csv(output: Path | None, size: int) -> Iterator[Write]:
    nobody = LocatedFace(np.full((size, 2), np.nan), (np.nan,) * 4, None, None)
    with _stream(output) as stream:
        stream.write(csv_line(prediction_header(size)))
        yield lambda photo, faces: stream.writelines(
            csv_line(prediction_row(photo.name, face.box, face.score, face.points))
            for face in faces or [nobody]
        )


@contextmanager
def _json(output: Path | None) -> Iterator[Write]:
    separators = chain([""], repeat(","))
    with _stream(output) as stream:

        def write(photo: Photo, faces: Sequence[LocatedFace]) -> None:
            described = [
                {
                    name: None if value is None else np.round(np.float64(value), 3).tolist()
                    for name, value in vars(face).items()
                }
                for face in faces
            ]
            stream.write(
                f"{next(separators)}\n{json.dumps({'image': photo.name, 'faces': described})}"
            )

        stream.write("[")
        yield write
        stream.write("\n]\n")


@contextmanager
def _pts(folder: Path) -> Iterator[Write]:
    def write(photo: Photo, faces: Sequence[LocatedFace]) -> None:
        for index, face in enumerate(faces):
            write_text(pts_path(folder, photo, index), format_pts(face.points))
        # An earlier run may have found more faces, which must not pass for this run's.
        index = len(faces)
        while (further := pts_path(folder, photo, index)).exists():
            further.unlink()
            index += 1

    yield write
