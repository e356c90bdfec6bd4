"""XM2VTS, under the Lausanne protocol."""

import re
from pathlib import Path

from asmpipe.arrays import Array
from asmpipe.datasets.annotations import Annotated
from asmpipe.datasets.faces import Dataset, Face
from asmpipe.datasets.files import Entry, Folder
from asmpipe.datasets.kinds import lausanne
from asmpipe.datasets.kinds.base import Assigned, Kind
from asmpipe.problems import Problems, counted, listed
from asmpipe.shapes.procrustes import generalised_procrustes
from asmpipe.shapes.recognition import Likeness, likeness
from asmpipe.shapes.schemes import IBUG68

# The subject, the session and the shot. A darkened shot starts with the side of its lamp.
XM2VTS_NAME = re.compile(r"(\d{3})_([1-4])_([lr]?[12])", re.IGNORECASE)
EYE_LISTS = (".pos", ".dat", ".txt")


class Xm2vts(Kind):
    name = "xm2vts"
    options: tuple[str, ...] = ("configuration",)
    where_to_get = (
        "License the images at ee.surrey.ac.uk/CVSSP/xm2vtsdb, get their markup from "
        "personalpages.manchester.ac.uk/staff/timothy.f.cootes/data/xm2vts/xm2vts_markup.html, "
        "and unpack both anywhere under"
    )
    suffixes = (".pts", *EYE_LISTS)
    scheme = "xm2vts68"

    def includes(self, file: Path) -> bool:
        return file.suffix.lower() in EYE_LISTS or bool(XM2VTS_NAME.fullmatch(file.stem))

    def excuse_gaps(self, folder: Folder, found: Annotated, entry: Entry, notes: list[str]) -> None:
        """The published markup lacks a few files, and lists eyes for images that are sold apart."""
        for image, faces in list(found.faces.items()):
            if not self.is_darkened(image) and faces and faces[0].points is None:
                found.missing.append(image)
                del found.faces[image]
        if names := sorted(i.stem for i in found.missing if not self.is_darkened(i)):
            notes.append(f"Skipped {counted(len(names), 'image')} with no markup: {listed(names)}.")
        standard = {image.stem for image in folder.images if not self.is_darkened(image)}
        subjects = sorted({name[:3] for name in standard})
        expected = [
            f"{s}_{session}_{shot}" for s in subjects for session in "1234" for shot in "12"
        ]
        if absent := [name for name in expected if name not in standard]:
            notes.append(
                f"The folder lacks {len(absent)} of its subjects' images: {listed(absent)}."
            )
        has_darkened = any(map(self.is_darkened, folder.images))
        found.missing = []  # `checks.check_darkened` names the darkened ones
        found.surplus = [
            a for a in found.surplus if a.eyes is None or (has_darkened and not a.image)
        ]

    def is_darkened(self, image: Path) -> bool:
        return image.stem[-2] != "_"

    def counts_from_zero(self, shapes: Array) -> bool:
        """Cootes's markup does. iBUG's re-annotation, which has the same names, does not."""
        mean = generalised_procrustes(shapes)[0]
        return len(mean) != IBUG68.size or likeness(IBUG68, mean) is not Likeness.SAME

    def subject(self, image: Path) -> str:
        return image.stem[:3]

    def assign(self, dataset: Dataset, entry: Entry, seed: int, notes: list[str]) -> Assigned:
        configuration = entry.get("configuration") or "I"
        splits = [_lausanne_split(face, configuration) for face in dataset.faces]
        if others := {
            f.subject for f, split in zip(dataset.faces, splits, strict=True) if not split
        }:
            notes.append(
                f"Left out subjects that the Lausanne protocol lacks: {listed(sorted(others))}."
            )
        return splits, f"by the Lausanne protocol, configuration {configuration}"

    def darkened_set(self, darkened: list[Face], lit: list[Face], problems: Problems) -> list[Face]:
        """The darkened images are a test set of their own, whoever they show."""
        return darkened


def _lausanne_split(face: Face, configuration: str) -> str:
    _, session, shot = face.path.stem.split("_")
    if face.subject in lausanne.CLIENTS:
        trains = shot == "1" if configuration == "I" else session in "12"
        return "test" if session == "4" else "train" if trains else "evaluation"
    if face.subject in lausanne.EVALUATION_IMPOSTORS:
        return "evaluation"
    return "test" if face.subject in lausanne.TEST_IMPOSTORS else ""
