"""What a kind of dataset decides."""

from collections.abc import Mapping
from pathlib import Path

from asmpipe.arrays import Array
from asmpipe.datasets.annotations import Annotated
from asmpipe.datasets.faces import Dataset, Face
from asmpipe.datasets.files import Entry, Folder
from asmpipe.problems import Problems

HRNET = (
    "HRNetV2-W18 (Sun et al. 2019), as github.com/HRNet/HRNet-Facial-Landmark-Detection gives them"
)

Assigned = tuple[list[str], str]
"""Each face's split, or "" to leave it out, and words that complete "Split …"."""


class Kind:
    """A subclass overrides what is particular to its dataset."""

    name: str  # an entry's `kind`
    where_to_get: str  # a sentence that the dataset's folder completes
    options: tuple[str, ...] = ()  # its config keys, beyond those that every kind takes
    suffixes: tuple[str, ...] = (".pts",)  # of its annotation files
    scheme: str | None = None  # the scheme that it is published in
    published = True  # a published set must be whole, and its files need no interpreting
    unique_names = True  # whether a file's stem identifies its image
    crowded = False  # its lists share photos of many faces, of which a few may be left out as odd
    published_nme: tuple[str, Mapping[str, float]] = "", {}  # whose, and by subset
    generated = False  # whether the workflow draws its faces
    versus_le_vo = "This run has other faces or another split, so compare the order alone."

    def only_scores(self, entry: Entry) -> bool:
        """Whether the dataset trains nothing, and scores a model that was trained elsewhere."""
        return bool(entry.get("model"))

    def includes(self, file: Path) -> bool:
        """Whether to read an image or annotation file. Downloads hold more than protocols use."""
        return True

    def excuse_gaps(self, folder: Folder, found: Annotated, entry: Entry, notes: list[str]) -> None:
        """Remove from `found` the gaps that this kind may have, and note them."""

    def is_darkened(self, image: Path) -> bool:
        """Whether an image under the root belongs to the darkened set."""
        return False

    def counts_from_zero(self, shapes: Array) -> bool:
        """Whether the `.pts` files that gave these (N, n, 2) shapes are 0-based, unlike most."""
        return False

    def fixed_splits(self, faces: list[Face]) -> list[str]:
        """The split that each face's path puts it in, or "" where that is for `assign` to say."""
        return ["darkened" if self.is_darkened(face.path) else "" for face in faces]

    def subject(self, image: Path) -> str:
        return image.stem

    def subsets(self, face: Face) -> list[str]:
        """Those of the published subsets that a test face is in."""
        return []

    def assign(self, dataset: Dataset, entry: Entry, seed: int, notes: list[str]) -> Assigned:
        """Apply the protocol to the lit faces. A kind that only scores has none."""
        raise NotImplementedError

    def darkened_set(self, darkened: list[Face], lit: list[Face], problems: Problems) -> list[Face]:
        """The darkened faces to test on, given the lit faces with their splits."""
        seen = {face.group or face.subject for face in lit if face.split != "test"}
        unseen = [face for face in darkened if (face.group or face.subject) not in seen]
        if not unseen:
            problems.add("every darkened image shows a subject that trains or evaluates")
        return unseen
