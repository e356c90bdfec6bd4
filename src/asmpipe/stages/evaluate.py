"""Fit one shard of the held-out faces as `Model.locate` would: from the image, with no cache."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from asmpipe.arrays import Array, Box
from asmpipe.datasets.faces import Dataset
from asmpipe.evaluation.box_calibration import Framing
from asmpipe.evaluation.relight import face_image
from asmpipe.evaluation.results import Fits
from asmpipe.methods.base import Fit
from asmpipe.model import load_model
from asmpipe.stages.shards import in_shard
from asmpipe.stages.stored_detections import read_detections
from asmpipe.stages.stored_fits import scored_sets, write_fits


def run(
    faces: Path,
    tuned: Path,
    detections: Path,
    framing: Path,
    fits: Path,
    start: str,
    shard: list[int],
) -> None:
    dataset, model = Dataset.load(faces), load_model(tuned)
    found, learned = read_detections([detections]), Framing.load(framing)

    def fit_face(start: str, row: int, grey: Array) -> list[tuple[Box, Fit]]:
        face = dataset.faces[row]
        if start == "given" and face.box:
            return [(face.box, model.fit(grey, face.box))]
        return model.fit_detections(grey, learned.on_face(face, found[row]))

    # Loading the machine code must not count as the first face's time.
    model.fit(np.zeros((64, 64), np.uint8), (0, 0, 64, 64))
    sets = {}
    for pair in scored_sets(dataset, start, detectable=model.detector is not None):
        rows = in_shard(dataset.rows(pair[1]), shard)
        sets[pair] = Fits.missed(rows, model.scheme.size)
        for index, row in enumerate(rows):
            grey = face_image(dataset.faces[row])
            _record(sets[pair], index, partial(fit_face, pair[0], row, grey))
    write_fits(fits, sets)


def _record(fits: Fits, index: int, attempt: Callable[[], list[tuple[Box, Fit]]]) -> None:
    began = time.process_time()
    fitted = attempt()
    if fitted:
        fits.seconds[index] = time.process_time() - began
        fits.boxes[index], fit = fitted[0]
        fits.points[index], fits.iterations[index] = fit.points, fit.iterations
        if fit.score is not None:
            fits.scores[index], fits.expected_errors[index] = fit.score, fit.expected_errors
