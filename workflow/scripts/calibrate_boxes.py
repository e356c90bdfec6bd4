"""Learn where the detector's box lies on an annotated face."""

from pathlib import Path

from asmpipe.datasets.faces import Dataset
from asmpipe.detect.storage import read_detections
from asmpipe.evaluation.starts import calibrate_boxes


def main(faces: Path, detections: list[Path], calibration: Path, start: str) -> None:
    dataset = Dataset.load(faces)
    calibrate_boxes(dataset, read_detections(detections, dataset.faces), start).save(calibration)
