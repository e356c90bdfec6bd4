"""Which of a detector's proposals are faces, once each has been fitted."""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from asmpipe.arrays import Box
from asmpipe.detect.detectors import Detections
from asmpipe.geometry.boxes import bounds, overlap, reframe
from asmpipe.methods.base import Fit

KEEP_SCORE = 0.5  # the confidence that makes a proposal a face, if its detector cannot tell
SAME_FACE = 0.5  # two fits whose points' bounds overlap by more are one face
FIT_EVIDENCE = 3.0  # what a fit that scores 1 adds to the detector's log odds


def select_faces(
    steps: Iterable[Detections],
    fit: Callable[[Box, float], Fit],
    reframing: tuple[float, ...],
    confident: bool,
    max_faces: int | None = None,
    min_score: float = 0.0,
) -> list[tuple[Box, Fit]]:
    """The faces, the surest first. `fit` takes a box and a roll, and has a score if `confident`.

    With `max_faces`, each step's large faces are fitted first, and no step after the last needed.
    """
    faces: list[tuple[Box, Fit]] = []
    for found in steps:
        if not confident:
            found = found[found.certain]
        if max_faces and len(found.boxes) > 1:
            found = found[np.lexsort((-found.boxes[:, 2], ~found.certain))]
        boxes = reframe(found.boxes, reframing, found.rolls)
        for box, roll, chance in zip(
            boxes, found.rolls.tolist(), found.chances.tolist(), strict=True
        ):
            fitted = _as_a_face(fit(box, roll), chance)
            if fitted and (fitted.score or 0) >= min_score:
                faces.append((box, fitted))
                if (
                    max_faces
                    and len(faces) >= max_faces
                    and len(faces := _distinct(faces)) == max_faces
                ):
                    return faces
    return _distinct(faces)


def _as_a_face(fit: Fit, chance: float) -> Fit | None:
    """None if it is no face. A face that only the detector believes in scores at most a half."""
    if fit.score is None:
        return fit
    if math.isnan(chance):
        return fit if fit.score >= KEEP_SCORE else None
    weight = chance * math.exp(FIT_EVIDENCE * fit.score)
    chance = weight / (weight + 1 - chance)
    return replace(fit, score=chance * max(fit.score, 0.5)) if chance >= 0.5 else None


def _distinct(faces: list[tuple[Box, Fit]]) -> list[tuple[Box, Fit]]:
    """The surest first. Of several that came to rest on one face, only that one."""
    if len(faces) < 2:
        return faces
    faces = sorted(faces, key=lambda pair: -(pair[1].score or 0))
    boxes = bounds(np.array([fit.points for _, fit in faces]))
    same = overlap(boxes, boxes) > SAME_FACE
    kept: list[int] = []
    for index in range(len(faces)):
        if not same[index, kept].any():
            kept.append(index)
    return [faces[index] for index in kept]
