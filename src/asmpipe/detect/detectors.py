"""The choice of detector, and what any of them returns."""

from dataclasses import dataclass
from importlib import import_module

from asmpipe.arrays import Array
from asmpipe.errors import InputError

DETECTORS = ("mct", "viola-jones")
DEFAULT_FACE_SHARE = 1 / 16


@dataclass(frozen=True)
class Detections:
    boxes: Array  # (k, 4) floats, framed as Viola-Jones frames a face. They may cross the border
    scores: Array  # (k,) descending, on the detector's own scale
    certain: Array  # (k,) bool: passes the strict threshold, for methods with no confidence


def detector_module(detector: str) -> str:
    if detector not in DETECTORS:
        raise InputError(f"unknown detector {detector!r}: choose {' or '.join(DETECTORS)}")
    return f"asmpipe.detect.{detector.replace('-', '_')}"


def detect(grey: Array, detector: str, min_face: float | None = None) -> Detections:
    """The faces in an (h, w) uint8 image whose boxes are about `min_face` pixels wide or more.

    By default that is a sixteenth of the shorter side. Each detector has a floor of its own.
    """
    if min_face is None:
        min_face = min(grey.shape) * DEFAULT_FACE_SHARE
    elif not min_face > 0:
        raise InputError(f"the smallest face must be a positive number of pixels, not {min_face}")
    return import_module(detector_module(detector)).find_faces(grey, min_face)
