"""Fit and time one shard of the held-out faces."""

from pathlib import Path

from asmpipe.datasets.faces import Dataset
from asmpipe.detect.storage import read_detections
from asmpipe.evaluation.box_calibration import BoxCalibration
from asmpipe.evaluation.fits import write_fits
from asmpipe.model import load_model
from asmpipe.stages.evaluate import fit_held_out


def main(
    faces: Path,
    tuned: Path,
    detections: list[Path],
    calibration: Path,
    fits: Path,
    start: str,
    shard: list[int],
) -> None:
    dataset, model = Dataset.load(faces), load_model(tuned)
    found = read_detections(detections, dataset.faces)
    write_fits(
        fits, fit_held_out(model, dataset, BoxCalibration.load(calibration), found, start, shard)
    )
