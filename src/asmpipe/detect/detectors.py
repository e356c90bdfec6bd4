"""The choice of detector, and what any of them returns."""

from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module
from numbers import Real

import numpy as np

from asmpipe.arrays import Array
from asmpipe.errors import InputError

DETECTORS = ("cnn", "mct", "viola-jones")  # the first is the default
RESEARCH_ONLY = ("cnn", "mct")  # their weights inherit the terms of their training data


@dataclass(frozen=True)
class Detections:
    boxes: Array  # (k, 4) floats, framed as Viola-Jones frames a face. They may cross the border
    scores: Array  # (k,) descending, on the detector's own scale
    certain: Array  # (k,) bool: passes the strict threshold, for methods with no confidence
    rolls: Array  # (k,) of the face in its box: radians, clockwise
    chances: Array  # (k,) that it is a face, or NaN from a detector that cannot tell

    @classmethod
    def upright(cls, boxes: Array, scores: Array, certain: Array) -> "Detections":
        return cls(boxes, scores, certain, np.zeros(len(boxes)), np.full(len(boxes), np.nan))

    def __getitem__(self, rows: Array | slice) -> "Detections":
        return Detections(*(column[rows] for column in vars(self).values()))


def detector_module(detector: str) -> str:
    if detector not in DETECTORS:
        raise InputError(f"unknown detector {detector!r}: choose from {', '.join(DETECTORS)}")
    return f"asmpipe.detect.{detector.replace('-', '_')}"


def search(grey: Array, detector: str, min_face: float | None = None) -> Iterator[Detections]:
    """`detect` in steps, with the large faces first if the detector can, so a caller may stop."""
    module = import_module(detector_module(detector))
    if not (
        isinstance(grey, np.ndarray) and grey.dtype == np.uint8 and grey.ndim == 2 and grey.size
    ):
        raise InputError("a detector needs an (h, w) array of uint8")
    if min_face is None:
        min_face = max(min(grey.shape) * module.FACE_SHARE, module.LEAST_FACE)
    elif not (isinstance(min_face, Real) and 0 < float(min_face) < np.inf):
        raise InputError(f"the smallest face must be a positive number of pixels, not {min_face!r}")
    return module.find_faces(grey, min_face)


def detect(grey: Array, detector: str, min_face: float | None = None) -> Detections:
    """The faces in an (h, w) uint8 image whose boxes are about `min_face` pixels wide or more.

    Each detector has a default of its own for that, and a floor.
    """
    steps = [vars(found).values() for found in search(grey, detector, min_face)]
    found = Detections(*map(np.concatenate, zip(*steps, strict=True)))
    return found[np.argsort(-found.scores, kind="stable")]
