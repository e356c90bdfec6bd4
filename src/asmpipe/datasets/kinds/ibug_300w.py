"""LFPW, HELEN, AFW and ibug, with the landmarks of the 300-W challenge."""

from pathlib import Path

from asmpipe.datasets.faces import Dataset, Face
from asmpipe.datasets.files import Entry
from asmpipe.datasets.grouped_split import complete_split
from asmpipe.datasets.kinds.base import HRNET, Assigned, Kind

SPLIT_OF_FOLDER = {
    "lfpw/trainset": "train",
    "helen/trainset": "train",
    "afw": "train",
    "lfpw/testset": "test",
    "helen/testset": "test",
    "ibug": "test",
    "lfpw/darkened": "darkened",
}


class Ibug300W(Kind):
    name = "300w"
    where_to_get = (
        "Get LFPW, HELEN, AFW and ibug from ibug.doc.ic.ac.uk/resources/facial-point-annotations/ "
        "and unpack them as lfpw, helen, afw and ibug in"
    )
    scheme = "ibug68"
    unique_names = False
    published_nme = HRNET, {"common": 2.91, "challenging": 5.11, "full": 3.34}

    def includes(self, file: Path) -> bool:
        """Not the mirrored twins in dlib's archive, which would count each test face twice."""
        return _folder(file) in SPLIT_OF_FOLDER and not file.stem.endswith("_mirror")

    def subsets(self, face: Face) -> list[str]:
        return ["challenging" if _folder(face.path) == "ibug" else "common"]

    def is_darkened(self, image: Path) -> bool:
        return SPLIT_OF_FOLDER[_folder(image)] == "darkened"

    def fixed_splits(self, faces: list[Face]) -> list[str]:
        return [SPLIT_OF_FOLDER[_folder(face.path)] for face in faces]

    def subject(self, image: Path) -> str:
        """Nobody is named. Outside LFPW, `123_1` and `123_2` are two faces of one photo."""
        if (source := _folder(image).partition("/")[0]) != "lfpw":
            return f"{source}/{image.stem.removeprefix('image_').partition('_')[0]}"
        return f"{_folder(image).replace('darkened', 'testset')}/{image.stem}"

    def assign(self, dataset: Dataset, entry: Entry, seed: int, notes: list[str]) -> Assigned:
        present = {_folder(face.path) for face in dataset.faces}
        for folder, split in SPLIT_OF_FOLDER.items():
            if folder not in present and split != "darkened":
                notes.append(f"There is no {folder}, so the {split} set is not the published one.")
        how = "as published, with a seeded tenth of the training photos to evaluate"
        return complete_split(dataset.faces, (9, 1, 0), seed, notes), how


def _folder(file: Path) -> str:
    name = file.parent.name.lower()
    return name if name in SPLIT_OF_FOLDER else f"{file.parent.parent.name.lower()}/{name}"
