"""Fit and time one shard of the held-out faces, and fit it under the lights of the curves."""

from pathlib import Path

from asmpipe.datasets.faces import Dataset
from asmpipe.detect.storage import read_detections
from asmpipe.evaluation.box_calibration import BoxCalibration
from asmpipe.evaluation.fits import write_fits
from asmpipe.evaluation.light_curves import write_light_fits
from asmpipe.model import load_model
from asmpipe.stages.evaluate import fit_held_out
from asmpipe.stages.light_curves import fit_under_lights


def main(
    faces: Path,
    tuned: Path,
    detections: list[Path],
    calibration: Path,
    fits: Path,
    light: Path,
    start: str,
    shard: list[int],
    seed: int,
    light_faces: int,
) -> None:
    dataset, model = Dataset.load(faces), load_model(tuned)
    found = read_detections(detections, dataset.faces)
    job = model, dataset, BoxCalibration.load(calibration), found, start, shard
    write_fits(fits, fit_held_out(*job))
    write_light_fits(light, fit_under_lights(*job, seed, light_faces))
