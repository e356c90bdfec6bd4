"""Caltech Faces 1999, split as Le and Vo split it."""

from asmpipe.datasets.faces import Dataset, stable_hash
from asmpipe.datasets.files import Entry
from asmpipe.datasets.kinds.base import Assigned, Kind


class SplitByImage(Kind):
    """Le and Vo's random split, fixed by the names so that everyone gets the same one."""

    def assign(self, dataset: Dataset, entry: Entry, seed: int, notes: list[str]) -> Assigned:
        order = sorted({face.path.stem for face in dataset.faces}, key=stable_hash)
        tests = len(order) // 3
        evaluations = (len(order) - tests) // 5
        splits = dict.fromkeys(order[:tests], "test")
        splits |= dict.fromkeys(order[tests : tests + evaluations], "evaluation")
        how = "by image, as in Le and Vo's paper, so a subject can be on both sides"
        return [splits.get(face.path.stem, "train") for face in dataset.faces], how


class Caltech(SplitByImage):
    name = "caltech"
    where_to_get = (
        "Caltech Faces 1999 has no public landmarks. Get the images from "
        "data.caltech.edu/records/6rjah-hdv18, and put them, each with a .pts file of your own, in"
    )
    versus_le_vo = "This run splits Caltech as the paper does, by image, but has your own points."
