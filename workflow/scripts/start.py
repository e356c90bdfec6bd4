"""Give each face the box that training and tuning start from."""

from dataclasses import replace
from pathlib import Path

from asmpipe.datasets.faces import Dataset
from asmpipe.detect.storage import read_detections
from asmpipe.evaluation.box_calibration import BoxCalibration
from asmpipe.evaluation.starts import require_given_boxes, with_detected_boxes


def main(
    faces: Path,
    detections: list[Path],
    boxed: Path,
    calibration: Path | None = None,
    shared: Path | None = None,
) -> None:
    """From given boxes, the job has no `calibration` and no `detections`.

    A repeat takes the `shared` boxes of its dataset, which are those in the cache.
    """
    dataset = Dataset.load(faces)
    if shared:
        pairs = zip(dataset.faces, Dataset.load(shared).faces, strict=True)
        dataset = replace(dataset, faces=tuple(replace(face, box=its.box) for face, its in pairs))
    elif calibration:
        found = read_detections(detections, dataset.faces)
        dataset = with_detected_boxes(dataset, BoxCalibration.load(calibration), found)
    else:
        require_given_boxes(dataset)
    dataset.save(boxed)
