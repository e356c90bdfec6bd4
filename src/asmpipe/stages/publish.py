"""Gather a method's fits into its predictions, and record its errors in its model."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from asmpipe.datasets.faces import Dataset
from asmpipe.evaluation import metrics
from asmpipe.evaluation.results import Fits
from asmpipe.io.formats.predictions import prediction_header, prediction_row
from asmpipe.io.formats.tables import write_csv
from asmpipe.model import Model, load_model
from asmpipe.stages.stored_fits import read_fits


def run(
    faces: Path,
    tuned: Path,
    fits: list[Path],
    model: Path,
    predictions: list[Path],
    end_to_end: Path,
    start: str,
) -> None:
    """Each of `predictions` is named for its split."""
    dataset, trained, sets = Dataset.load(faces), load_model(tuned), read_fits(fits)
    size = trained.scheme.size
    for path in predictions:
        _write(path, dataset, sets[start].get(path.stem, Fits.missed([], size)))
    end_to_end.mkdir(parents=True, exist_ok=True)
    if start == "given":
        for split, each in sets.get("detected", {}).items():
            _write(end_to_end / f"{split}.csv", dataset, each)
    if dataset.rows("train"):
        errors = [
            {"start": name, "split": split} | _measured(dataset, trained, each)
            for name, splits in sets.items()
            for split, each in splits.items()
        ]
        trained = replace(trained, about={**trained.about, "errors": errors})
    trained.save(model)


def _write(path: Path, dataset: Dataset, fits: Fits) -> None:
    images = [dataset.faces[row].image for row in fits.rows]
    rows = map(prediction_row, images, fits.boxes, fits.scores.tolist(), fits.points)
    write_csv(path, prediction_header(fits.points.shape[1]), rows)


def _measured(dataset: Dataset, model: Model, fits: Fits) -> dict[str, object]:
    faces, true = [dataset.faces[row] for row in fits.rows], dataset.shapes(fits.rows)
    errors = metrics.mean_error(fits.points, true)
    scored = np.isfinite(errors)
    measured: dict[str, object] = {
        "faces": len(faces),
        "missed": int(np.isnan(fits.boxes[:, 0]).sum()),
        "simulated": faces[0].shadow_seed is not None,
    }
    if scored.any():
        lengths = metrics.reference_lengths(dataset.shapes(range(len(dataset.faces))), model.scheme)
        relative = metrics.relative_error(fits.points, true, lengths[fits.rows])
        measured["mean_error_px"] = float(errors[scored].mean())
        measured["relative_error"] = float(relative[scored].mean())
    eyes = metrics.jesorsky(fits.points, np.array([face.eyes for face in faces]), model.scheme)
    if (known := ~np.isnan(eyes)).any():
        measured["jesorsky_success"] = float(np.mean(eyes[known] < metrics.JESORSKY_SUCCESS))
    return measured
