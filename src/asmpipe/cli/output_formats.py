"""The choice of a writer for `locate` and `convert`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Generic

from asmpipe.cli.annotation_writers import DocumentWriter, LabelmeWriter, PtsWriter
from asmpipe.cli.columns import Columns
from asmpipe.cli.console import say
from asmpipe.cli.outputs import Outputs
from asmpipe.cli.photos import InputImage
from asmpipe.cli.writers import CsvWriter, Face, JsonWriter, Writer
from asmpipe.errors import InputError
from asmpipe.io.formats.annotation import Annotation
from asmpipe.io.formats.coco import Coco
from asmpipe.io.formats.cvat import Cvat
from asmpipe.io.formats.dlib_xml import Dlib
from asmpipe.io.formats.document import Document
from asmpipe.io.formats.tps import Tps
from asmpipe.located import LocatedFace
from asmpipe.shapes.schemes import Scheme

DOCUMENTS: dict[str, type[Document]] = {"coco": Coco, "cvat": Cvat, "dlib": Dlib, "tps": Tps}
FOLDER_FORMATS = ("pts", "labelme")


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
