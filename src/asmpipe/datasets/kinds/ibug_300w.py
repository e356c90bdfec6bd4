"""LFPW and HELEN, with the landmarks of the 300-W challenge."""

from pathlib import Path

from asmpipe.datasets.faces import Dataset, Face
from asmpipe.datasets.files import Entry
from asmpipe.datasets.grouped_split import complete_split
from asmpipe.datasets.kinds.base import Assigned, Kind

SPLIT_OF_FOLDER = {
    "lfpw/trainset": "train",
    "helen/trainset": "train",
    "lfpw/testset": "test",
    "lfpw/darkened": "darkened",
}


class Ibug300W(Kind):
    name = "300w"
    where_to_get = (
        "Get LFPW and HELEN from ibug.doc.ic.ac.uk/resources/facial-point-annotations/ and "
        "unpack them as lfpw/trainset, lfpw/testset and helen/trainset in"
    )
    scheme = "ibug68"
    unique_names = False

    def includes(self, file: Path) -> bool:
        return _folder(file) in SPLIT_OF_FOLDER

    def fixed_splits(self, faces: list[Face]) -> list[str]:
        return [SPLIT_OF_FOLDER[_folder(face.path)] for face in faces]

    def subject(self, image: Path) -> str:
        """Nobody is named. HELEN's `123_1` and `123_2` are two faces of one photo."""
        if _folder(image) == "helen/trainset":
            return f"helen/{image.stem.partition('_')[0]}"
        return f"{_folder(image).replace('darkened', 'testset')}/{image.stem}"

    def assign(self, dataset: Dataset, entry: Entry, seed: int, notes: list[str]) -> Assigned:
        present = {_folder(face.path) for face in dataset.faces}
        for folder in ("lfpw/trainset", "helen/trainset"):
            if folder not in present:
                notes.append(f"There is no {folder}, so training goes without it.")
        how = "as published, with a seeded tenth of the training photos to evaluate"
        return complete_split(dataset.faces, (9, 1, 0), seed, notes), how


def _folder(file: Path) -> str:
    return "/".join(file.parts[-3:-1]).lower()
