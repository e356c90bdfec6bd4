"""Annotated faces, cut from their photos and framed as Viola-Jones would frame them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from asmpipe.arrays import as_complex
from asmpipe.datasets.faces import Face
from asmpipe.detect.viola_jones import find_faces
from asmpipe.errors import InputError
from asmpipe.geometry.boxes import centres_and_sides, usual_placement
from asmpipe.geometry.pyramid import Octaves
from asmpipe.io.images import read_grey
from asmpipe.shapes.procrustes import shape_size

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


def viola_jones_placement(faces: Sequence[Face]) -> tuple[float, ...]:
    """Where its box usually lies, from a shape's centroid and in its `shape_size`."""
    found = []
    for face in faces[:: -(-len(faces) // FRAMING_FACES)]:
        centroid, size = face.points.mean(axis=0), float(shape_size(face.points))
        boxes = next(find_faces(read_grey(face.path), 1.8 * size)).boxes
        centres, sides = centres_and_sides(boxes)
        near = np.linalg.norm(centres - centroid, axis=1) < 0.3 * sides
        found += [(centroid, size, box) for box in boxes[near]]
    if not found:
        raise InputError("cannot frame the training faces: Viola-Jones finds none of them")
    return usual_placement(*map(np.array, zip(*found, strict=True)))


def portraits(faces: Sequence[Face], placement: Sequence[float]) -> list[Portrait]:
    annotated = Counter(face.path for face in faces)
    return [_portrait(face, placement, annotated[face.path] == 1) for face in faces]


def _portrait(face: Face, placement: Sequence[float], alone: bool) -> Portrait:
    left_eye, right_eye = as_complex(face.eyes).tolist()
    along = float(shape_size(face.points)) * (right_eye - left_eye) / abs(right_eye - left_eye)
    centre = as_complex(face.points).mean() + (0.5 + 0.5j) + 1j * placement[1] * along
    edge = along * placement[2]
    reach = REACH * abs(edge)
    left, top = max(int(centre.real - reach), 0), max(int(centre.imag - reach), 0)
    crop = read_grey(face.path)[top : int(centre.imag + reach), left : int(centre.real + reach)]
    step = max(abs(edge) / LARGEST_FACE, 1)
    small = Octaves(Octaves(crop).shrunk(step))
    return Portrait(small, (centre - complex(left, top)) / step, edge / step, alone)


def can_be_framed(face: Face) -> bool:
    return bool(np.isfinite(face.points).all() and np.isfinite(face.eyes).all())
