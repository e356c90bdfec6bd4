"""Outputs in the formats of labelling tools."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TextIO

from asmpipe.cli.outputs import Outputs
from asmpipe.cli.photos import FURTHER_FACE, InputImage
from asmpipe.cli.writers import StreamWriter, Writer
from asmpipe.errors import InputError
from asmpipe.io.formats.annotation import Annotation
from asmpipe.io.formats.any_format import read_file
from asmpipe.io.formats.document import AnnotatedImage, Document
from asmpipe.io.formats.labelme import format_labelme
from asmpipe.io.formats.pts import format_pts
from asmpipe.problems import Problems
from asmpipe.shapes.schemes import Scheme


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
