"""Annotated faces, whatever dataset and format they came from."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from asmpipe.arrays import Array, Box
from asmpipe.io.hdf5 import read_arrays, write_arrays
from asmpipe.shapes.schemes import Scheme

HELD_OUT = ("evaluation", "test")
LIT_SPLITS = ("train", *HELD_OUT)
SPLITS = (*LIT_SPLITS, "darkened")


def stable_hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogateescape")).hexdigest()


@dataclass(frozen=True, eq=False)
class Face:
    """One face in one image. Several faces may share an image."""

    image: str  # the name that users see: relative to the dataset's root, with forward slashes
    path: Path  # absolute
    subject: str
    points: Array  # (n, 2). NaN where hidden, and all NaN where only the eyes are known
    eyes: Array  # (2, 2) centres, ordered by x. NaN where unknown
    box: Box | None = None  # given with the dataset
    split: str = ""  # one of SPLITS once assigned
    shadow_seed: int | None = None  # set where the face is `path` under simulated side light
    digest: str = ""  # of the image's pixels
    group: str = ""  # shared by faces that look related, which a split keeps together
    size: tuple[int, int] = (0, 0)  # the upright image's width and height
    columns: Mapping[str, str] = field(default_factory=dict)  # whatever else its annotation says

    @property
    def known_points(self) -> Array:
        """The visible landmarks or, where there are none, the eyes."""
        visible = self.points[~np.isnan(self.points[:, 0])]
        return visible if len(visible) else self.eyes

    @property
    def image_box(self) -> Box:
        return (0, 0, *self.size)

    @property
    def key(self) -> str:
        """Identifies the face under any split, wherever the dataset is kept.

        It changes with the image's name, pixels or light and with the annotation, so whatever is
        computed from a face can be cached under it.
        """
        numbers = np.concatenate([self.points, self.eyes, self.box or ()], axis=None, dtype="<f8")
        annotation = np.nan_to_num(numbers, nan=np.inf).tobytes().hex()
        return stable_hash(f"{self.image}/{self.digest}/{self.shadow_seed}/{annotation}")[:20]

    def relit(self) -> "Face":
        """The same face under simulated side light."""
        return replace(self, split="darkened", shadow_seed=int(stable_hash(self.image)[:7], 16))


@dataclass(frozen=True)
class Dataset:
    scheme: Scheme
    faces: tuple[Face, ...]
    notes: tuple[str, ...] = ()  # sentences for the report: what was skipped, inferred or assumed
    grouping: str = "by subject"  # words on what the faces' groups are

    def rows(self, split: str) -> list[int]:
        return [row for row, face in enumerate(self.faces) if face.split == split]

    def shapes(self, rows: Iterable[int]) -> Array:
        """(N, n, 2): the true points of these faces."""
        return np.reshape([self.faces[row].points for row in rows], (-1, self.scheme.size, 2))

    def save(self, path: Path) -> None:
        records = [
            vars(f) | {"path": str(f.path), "points": None, "eyes": None} for f in self.faces
        ]
        write_arrays(
            path,
            vars(self) | {"scheme": self.scheme.to_dict(), "faces": records},
            {name: np.array([getattr(f, name) for f in self.faces]) for name in ("points", "eyes")},
        )

    @classmethod
    def load(cls, path: Path) -> "Dataset":
        header, arrays = read_arrays(path)
        faces = []
        for row, record in enumerate(header["faces"]):
            record |= {"path": Path(record["path"]), "box": record["box"] and tuple(record["box"])}
            record["size"] = tuple(record["size"])
            faces.append(Face(**record | {name: array[row] for name, array in arrays.items()}))
        scheme = Scheme.from_dict(header["scheme"])
        return cls(scheme, tuple(faces), tuple(header["notes"]), header["grouping"])
