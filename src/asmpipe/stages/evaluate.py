"""Fitting the held-out faces as `Model.locate` would: from the image, with no cache."""

import time
from collections.abc import Sequence

import numpy as np

from asmpipe.datasets.faces import Dataset
from asmpipe.detect.detectors import Detections
from asmpipe.evaluation.box_calibration import BoxCalibration
from asmpipe.evaluation.fits import Fits, FitSets, scored_sets
from asmpipe.evaluation.relight import face_image
from asmpipe.model import Model
from asmpipe.stages.shards import in_shard


def fit_held_out(
    model: Model,
    dataset: Dataset,
    calibration: BoxCalibration,
    found: Sequence[Detections],
    start: str,
    shard: Sequence[int],
) -> FitSets:
    # Loading the machine code must not count as the first face's time.
    model.fit(np.zeros((64, 64), np.uint8), (0, 0, 64, 64))
    sets = {}
    for pair in scored_sets(dataset, start, detectable=model.detector is not None):
        sets[pair] = fits = Fits.missed(in_shard(dataset.rows(pair[1]), shard), model.scheme.size)
        for index, row in enumerate(fits.rows):
            face = dataset.faces[row]
            grey, began = face_image(face), time.process_time()
            if pair[0] == "given" and face.box:
                fitted = [(face.box, model.fit(grey, face.box))]
            elif model.takes_whole_image:
                fitted = [(face.image_box, model.fit(grey, face.image_box))]
            else:
                fitted = model.select(grey, [calibration.on_face(face, found[row])])
            if fitted:
                fits.seconds[index] = time.process_time() - began
                fits.boxes[index], fit = fitted[0]
                fits.points[index], fits.iterations[index] = fit.points, fit.iterations
                if fit.score is not None:
                    fits.scores[index], fits.expected_errors[index] = fit.score, fit.expected_errors
    return sets
