"""Give each face the box that training and tuning start from."""

from pathlib import Path

from asmpipe.datasets.faces import Dataset
from asmpipe.detect.storage import read_detections
from asmpipe.evaluation.box_calibration import BoxCalibration
from asmpipe.evaluation.starts import require_given_boxes, with_detected_boxes


def main(faces: Path, detections: list[Path], boxed: Path, calibration: Path | None = None) -> None:
    """From given boxes, the job has no `calibration` and no `detections`."""
    dataset = Dataset.load(faces)
    if calibration:
        found = read_detections(detections, dataset.faces)
        dataset = with_detected_boxes(dataset, BoxCalibration.load(calibration), found)
    else:
        require_given_boxes(dataset)
    dataset.save(boxed)
