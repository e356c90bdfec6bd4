"""The start shape in each box: what the detector alone says of the landmarks."""

from pathlib import Path

import numpy as np

from asmpipe.datasets.faces import Dataset
from asmpipe.evaluation.box_calibration import Framing
from asmpipe.evaluation.results import Fits
from asmpipe.features.face_crop import to_frame, to_image
from asmpipe.geometry.boxes import reframe
from asmpipe.shapes.pca import complete
from asmpipe.stages.stored_detections import read_detections
from asmpipe.stages.stored_fits import scored_sets, write_fits


def run(boxed: Path, detections: list[Path], framing: Path, fits: Path, start: str) -> None:
    dataset, found, learned = (
        Dataset.load(boxed),
        read_detections(detections),
        Framing.load(framing),
    )
    framed = [to_frame(f.points, f.box) for f in dataset.faces if f.split == "train" and f.box]
    sets = {}
    if framed:
        mean = complete(np.array(framed)).mean(axis=0)
        for pair in scored_sets(dataset, start, detectable=learned.around_points is not None):
            sets[pair] = each = Fits.missed(dataset.rows(pair[1]), dataset.scheme.size)
            for index, row in enumerate(each.rows):
                face = dataset.faces[row]
                boxes = [face.box] if face.box else []
                if pair[0] == "detected":
                    on_face = learned.on_face(face, found[row])
                    boxes = reframe(on_face.boxes[on_face.certain], learned.to_given)
                if boxes:
                    each.boxes[index], each.points[index] = boxes[0], to_image(mean, boxes[0])
                    each.iterations[index] = each.seconds[index] = 0
    write_fits(fits, sets)
