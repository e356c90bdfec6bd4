"""The box that each face is trained and tuned from. `found` has a `Detections` for each face."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from asmpipe.datasets.faces import Dataset, Face
from asmpipe.detect.detectors import Detections
from asmpipe.errors import InputError
from asmpipe.evaluation.box_calibration import BoxCalibration

LEAST_SHARE = 0.25  # of the image's longer side, for an object whose box is the image


def calibrate_boxes(dataset: Dataset, found: Sequence[Detections], start: str) -> BoxCalibration:
    """Learn on the training set where the detector's box lies on an annotated face."""
    # A dataset that only scores a model still needs to tell which box is on which face.
    rows = dataset.rows("train") or [
        row for row in dataset.rows("test") if not np.isnan(dataset.faces[row].points).all()
    ]
    faces = [dataset.faces[row] for row in rows]
    calibration = BoxCalibration.learn(faces, [found[row] for row in rows], given=start == "given")
    undetected = start == "detected" and calibration.around_points is None
    if dataset.rows("train") and undetected and not _fill_their_images(faces):
        raise InputError(
            "the detector finds few of the annotated shapes, and they are too small or too many "
            "for the image to be the box. For faces that are small in the image, set "
            "min_face. For other objects, add a boxes.csv with the columns image,x,y,width,height."
        )
    return calibration


def _fill_their_images(faces: Sequence[Face]) -> bool:
    """Whether each is alone in its image, and most are large in it."""
    shares = [np.ptp(face.known_points, axis=0).max() / max(*face.size, 1) for face in faces]
    alone = len({face.path for face in faces}) == len(faces)
    return alone and bool(np.median(shares) >= LEAST_SHARE)


def with_detected_boxes(
    dataset: Dataset, calibration: BoxCalibration, found: Sequence[Detections]
) -> Dataset:
    """A training face that the detector misses gets a box from its landmarks. Others get none."""
    if dataset.rows("train") and calibration.around_points is None:
        return replace(dataset, faces=tuple(replace(f, box=f.image_box) for f in dataset.faces))
    faces = []
    for face, detections in zip(dataset.faces, found, strict=True):
        on_face = calibration.on_face(face, detections)
        # Methods are tuned on the boxes that all of them will be scored on.
        boxes = on_face.boxes if face.split == "train" else on_face.boxes[on_face.certain]
        if face.split == "train" and not len(boxes):
            boxes = calibration.expected_box(face)
        faces.append(replace(face, box=tuple(boxes[0].tolist()) if len(boxes) else None))
    evaluation = [face for face in faces if face.split == "evaluation"]
    if evaluation and not any(face.box for face in evaluation):
        raise InputError("the detector finds none of the evaluation faces, so nothing can be tuned")
    return replace(dataset, faces=tuple(faces))


def require_given_boxes(dataset: Dataset) -> None:
    if unboxed := [face.image for face in dataset.faces if face.box is None]:
        raise InputError(f"start is `given`, but {len(unboxed)} faces have no box: {unboxed[0]}, …")
