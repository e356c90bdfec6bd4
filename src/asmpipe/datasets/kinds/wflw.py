"""WFLW (Wu et al.): 98 points, two lists of faces, and six attributes that make its subsets."""

from pathlib import Path

from asmpipe.datasets.annotations import Annotated
from asmpipe.datasets.faces import Dataset, Face
from asmpipe.datasets.files import Entry, Folder, is_image
from asmpipe.datasets.grouped_split import complete_split
from asmpipe.datasets.kinds.base import HRNET, Assigned, Kind
from asmpipe.io.formats.face_lists import WFLW_ATTRIBUTES

SPLIT_OF_LIST = {"list_98pt_rect_attr_train.txt": "train", "list_98pt_rect_attr_test.txt": "test"}


class Wflw(Kind):
    name = "wflw"
    where_to_get = (
        "Get WFLW_images and WFLW_annotations from wywu.github.io/projects/LAB/WFLW.html and "
        "unpack them in"
    )
    suffixes = (".txt",)
    scheme = "wflw98"
    unique_names = False
    crowded = True
    published_nme = (
        HRNET,
        {"full": 4.60, "pose": 7.86, "expression": 4.78, "illumination": 4.57}
        | {"makeup": 4.26, "occlusion": 5.42, "blur": 5.36},
    )

    def includes(self, file: Path) -> bool:
        return is_image(file) or file.name in SPLIT_OF_LIST

    def excuse_gaps(self, folder: Folder, found: Annotated, entry: Entry, notes: list[str]) -> None:
        found.missing = []

    def fixed_splits(self, faces: list[Face]) -> list[str]:
        return [SPLIT_OF_LIST[face.columns["list"]] for face in faces]

    def subsets(self, face: Face) -> list[str]:
        return [name for name in WFLW_ATTRIBUTES if face.columns.get(name) == "1"]

    def assign(self, dataset: Dataset, entry: Entry, seed: int, notes: list[str]) -> Assigned:
        how = "as published, with a seeded tenth of the training photos to evaluate"
        return complete_split(dataset.faces, (9, 1, 0), seed, notes), how
