"""Place the start shape in each box."""

from pathlib import Path

from asmpipe.datasets.faces import Dataset
from asmpipe.detect.storage import read_detections
from asmpipe.evaluation.baseline import start_shapes
from asmpipe.evaluation.box_calibration import BoxCalibration
from asmpipe.evaluation.fits import write_fits


def main(
    faces: Path, boxed: Path, detections: list[Path], calibration: Path, fits: Path, start: str
) -> None:
    found = read_detections(detections, Dataset.load(faces).faces)
    write_fits(
        fits, start_shapes(Dataset.load(boxed), BoxCalibration.load(calibration), found, start)
    )
