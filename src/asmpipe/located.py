"""A face that a model has located, and what follows from its landmarks."""

from dataclasses import dataclass, field
from typing import NamedTuple

import cv2
import numpy as np

from asmpipe.arrays import Array, Box, as_complex
from asmpipe.errors import InputError
from asmpipe.geometry.pyramid import Octaves
from asmpipe.geometry.similarity import pose
from asmpipe.io.images import Picture, as_pixels
from asmpipe.shapes.eyelids import eye_openness, eye_outlines
from asmpipe.shapes.head import head_pose
from asmpipe.shapes.schemes import Scheme

# Where ArcFace and its kin expect the eyes, the nose's tip and the mouth's corners, in 112 px.
RECOGNITION_POINTS = np.array(
    [
        38.2946 + 51.6963j,
        73.5318 + 51.5014j,
        56.0252 + 71.7366j,
        41.5493 + 92.3655j,
        70.7299 + 92.2041j,
    ]
)
RECOGNITION_SIDE, LARGEST_CROP = 112, 4096


class Anatomy(NamedTuple):
    """What a model knows of the object that it locates."""

    scheme: Scheme
    mean: Array  # complex
    head: Array | None  # from `learn_head`


@dataclass(frozen=True, eq=False)
class LocatedFace:
    points: Array  # (n, 2) floats: x and y, 0-based, in the upright image
    box: Box  # that the fit started from
    score: float | None  # from 0 to 1, or None for a method with no confidence
    expected_errors: Array | None  # (n,) in pixels, likewise
    anatomy: Anatomy = field(repr=False)
    track: int | None = None  # from a tracker: a number that stays with the face

    @property
    def pose(self) -> tuple[float, float, float] | None:
        """Yaw, pitch and roll in degrees: towards the image's left, upwards, and clockwise.

        It is None for a model that has learnt no solid head.
        """
        return None if self.anatomy.head is None else head_pose(self.anatomy.head, self.points)

    @property
    def eye_openness(self) -> tuple[float, float] | None:
        """Of the image-left and the image-right eye: 0 is shut, and about 1 is open.

        It is None for a scheme that does not outline the eyes.
        """
        scheme, mean, _ = self.anatomy
        outlines = eye_outlines(scheme, mean)
        return eye_openness(as_complex(self.points), mean, outlines) if outlines else None


def align(image: Picture, face: LocatedFace, size: int = RECOGNITION_SIDE) -> Array:
    """The face upright in a uint8 square, framed as face recognisers expect it.

    It is RGB if the image has colour, and black beyond the image's edge.
    """
    if not (isinstance(size, int | np.integer) and 1 <= size <= LARGEST_CROP):
        raise InputError(f"a crop's size must be a whole number from 1 to {LARGEST_CROP}")
    if not isinstance(face, LocatedFace) or face.anatomy.scheme.eyes is None:
        raise InputError("aligning needs a located face, in a scheme with eyes")
    wanted = (RECOGNITION_POINTS + (0.5 + 0.5j)) * (size / RECOGNITION_SIDE) - (0.5 + 0.5j)
    step, corner = pose(_recognition_points(face), wanted)
    return Octaves(as_pixels(image)).square(corner, step, 1j * step, size, cv2.BORDER_CONSTANT)


def _recognition_points(face: LocatedFace) -> Array:
    """The five points, with NaN for those that the scheme lacks."""
    (scheme, mean, head), shape = face.anatomy, as_complex(face.points)
    points, parts = np.full(5, complex(np.nan)), scheme.parts()
    points[:2] = as_complex(scheme.eye_centres(face.points))
    if head is not None and (nose := parts.get("nose")):
        points[2] = shape[nose[head[nose, 2].argmax()]]
    if len(mouth := parts.get("mouth", [])) > 1:
        points[3:] = shape[mouth][[mean[mouth].real.argmin(), mean[mouth].real.argmax()]]
    return points
