"""Learn on the training set how the detector frames the annotated faces."""

from pathlib import Path

import numpy as np

from asmpipe.datasets.faces import Dataset
from asmpipe.errors import InputError
from asmpipe.evaluation.box_calibration import Framing
from asmpipe.stages.stored_detections import read_detections


def run(faces: Path, detections: list[Path], framing: Path, start: str) -> None:
    dataset, found = Dataset.load(faces), read_detections(detections)
    # Where a model is only scored, the framing serves to tell which box is on which face.
    rows = dataset.rows("train") or [
        row for row in dataset.rows("test") if not np.isnan(dataset.faces[row].points).all()
    ]
    training = [dataset.faces[row] for row in rows]
    learned = Framing.learn(training, [found[row] for row in rows], given=start == "given")
    if dataset.rows("train") and start == "detected" and learned.around_points is None:
        raise InputError(
            "the detector finds few of the annotated faces. For faces smaller than a sixteenth of "
            "the image, set min_face. For other objects, add a boxes.csv with the columns "
            "image,x,y,width,height."
        )
    learned.save(framing)
