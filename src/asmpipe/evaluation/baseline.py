"""The start shape in each box: what the box alone says of the landmarks."""

from collections.abc import Sequence

import numpy as np

from asmpipe.datasets.faces import Dataset
from asmpipe.detect.detectors import Detections
from asmpipe.evaluation.box_calibration import BoxCalibration
from asmpipe.evaluation.fits import Fits, FitSets, scored_sets
from asmpipe.features.face_crop import to_frame, to_image
from asmpipe.geometry.boxes import reframe
from asmpipe.shapes.pca import complete


def start_shapes(
    boxed: Dataset, calibration: BoxCalibration, found: Sequence[Detections], start: str
) -> FitSets:
    """The mean training shape, placed in the box of each held-out face."""
    in_crop = [to_frame(f.points, f.box) for f in boxed.faces if f.split == "train" and f.box]
    if not in_crop:
        return {}
    mean, sets = complete(np.array(in_crop)).mean(axis=0), {}
    for pair in scored_sets(boxed, start, detectable=calibration.around_points is not None):
        sets[pair] = fits = Fits.missed(boxed.rows(pair[1]), boxed.scheme.size)
        for index, row in enumerate(fits.rows):
            face = boxed.faces[row]
            boxes = [face.box] if face.box else []
            if pair[0] == "detected" and calibration.around_points is not None:
                on_face = calibration.on_face(face, found[row])
                boxes = reframe(on_face.boxes[on_face.certain], calibration.to_given)
            if boxes:
                fits.boxes[index], fits.points[index] = boxes[0], to_image(mean, boxes[0])
    return sets
