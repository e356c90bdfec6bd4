"""Annotated faces, cut from their photos and framed as Viola-Jones would frame them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from asmpipe.arrays import Array
from asmpipe.datasets.faces import Face
from asmpipe.detect.scaling import Octaves
from asmpipe.detect.viola_jones import find_faces
from asmpipe.errors import InputError
from asmpipe.io.images import read_grey
from asmpipe.shapes.procrustes import as_complex, shape_size

LARGEST_FACE = 144  # px: larger faces are shrunk to this, to bound memory
REACH = 1.4  # face widths of the photo that are kept on each side of a face's centre
FRAMING_FACES = 300


@dataclass(frozen=True)
class Portrait:
    """The part of a photo around one face, and that face's pose in it."""

    octaves: Octaves
    centre: complex
    edge: complex
    alone: bool  # no other face is annotated in the photo


@dataclass(frozen=True)
class Framing:
    """A box's side in `shape_size`s, and how many sides its centre lies below the landmarks'."""

    side: float
    drop: float

    @classmethod
    def learn(cls, faces: Sequence[Face]) -> "Framing":
        """The median over those of the faces that Viola-Jones finds."""
        found = []
        for face in faces[:: -(-len(faces) // FRAMING_FACES)]:
            centroid, edge = _landmark_pose(face)
            for x, y, side, _ in find_faces(read_grey(face.path), 1.8 * abs(edge)).boxes:
                offset = (complex(x + side / 2, y + side / 2) - centroid) / edge * abs(edge) / side
                if abs(offset) < 0.3:
                    found.append((side / abs(edge), offset.imag))
        if not found:
            raise InputError("cannot frame the training faces: Viola-Jones finds none of them")
        return cls(*np.median(found, axis=0).tolist())

    def portraits(self, faces: Sequence[Face]) -> list[Portrait]:
        annotated = Counter(face.path for face in faces)
        return [self._portrait(face, annotated[face.path] == 1) for face in faces]

    def _portrait(self, face: Face, alone: bool) -> Portrait:
        centroid, edge = _landmark_pose(face)
        edge *= self.side
        centre, reach = centroid + 1j * self.drop * edge, REACH * abs(edge)
        left, top = max(int(centre.real - reach), 0), max(int(centre.imag - reach), 0)
        crop = read_grey(face.path)[top : int(centre.imag + reach), left : int(centre.real + reach)]
        step = max(abs(edge) / LARGEST_FACE, 1)
        small = Octaves(Octaves(crop).shrunk(step))
        return Portrait(small, (centre - complex(left, top)) / step, edge / step, alone)


def can_be_framed(face: Face) -> bool:
    return bool(np.isfinite(face.points).all() and np.isfinite(face.eyes).all())


def _landmark_pose(face: Face) -> tuple[complex, complex]:
    """The landmarks' centroid, and a vector of their `shape_size` along the line of the eyes."""
    left, right = as_complex(face.eyes)
    centroid: Array = as_complex(face.points).mean() + (0.5 + 0.5j)
    return complex(centroid), complex(shape_size(face.points) * np.exp(1j * np.angle(right - left)))
