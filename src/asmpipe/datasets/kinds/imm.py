"""The IMM face database: 40 subjects with six images each."""

import re
from pathlib import Path

from asmpipe.datasets.faces import Dataset, Face
from asmpipe.datasets.files import Entry
from asmpipe.datasets.kinds.base import Assigned, Kind
from asmpipe.datasets.kinds.caltech import SplitByImage
from asmpipe.problems import Problems

IMM_NAME = re.compile(r"(\d\d)-\d[mf]", re.IGNORECASE)


class Imm(Kind):
    name = "imm"
    options = ("darkened",)
    where_to_get = (
        "Get imm_face_db.tar.gz from www2.imm.dtu.dk/~aam/datasets/datasets.html and unpack it in"
    )
    suffixes = (".asf",)
    scheme = "imm58"

    def includes(self, file: Path) -> bool:
        return IMM_NAME.fullmatch(file.stem) is not None

    def subject(self, image: Path) -> str:
        return image.stem[:2]

    def assign(self, dataset: Dataset, entry: Entry, seed: int, notes: list[str]) -> Assigned:
        numbers = [int(face.subject) for face in dataset.faces]
        splits = [
            "test" if n % 3 == 0 else "evaluation" if n % 6 == 1 else "train" for n in numbers
        ]
        return splits, "by subject number"

    def darkened_set(self, darkened: list[Face], lit: list[Face], problems: Problems) -> list[Face]:
        """The twins of the test images."""
        tested = {face.path.stem for face in lit if face.split == "test"}
        twinless = sorted(tested - {face.path.stem for face in darkened})
        problems.add_all("test images with no darkened twin", twinless)
        return [face for face in darkened if face.path.stem in tested]


class ImmRandom(SplitByImage, Imm):
    name = "imm-random"
    versus_le_vo = "This run splits IMM by image as they do, but has IMM's own 58 points."
