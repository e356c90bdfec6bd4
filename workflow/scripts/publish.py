"""Write a method's predictions, and its model with the measured errors."""

from dataclasses import replace
from pathlib import Path

from asmpipe.datasets.faces import Dataset
from asmpipe.datasets.folds import as_scored
from asmpipe.evaluation.fits import Fits, read_fits, write_predictions
from asmpipe.evaluation.measures import headline_errors
from asmpipe.model import load_model


def main(
    faces: Path,
    tuned: Path,
    fits: list[Path],
    model: Path,
    predictions: list[Path],
    end_to_end: list[Path],
    start: str,
) -> None:
    """Each table is named for its split. One that was not measured holds only its header."""
    split, trained = Dataset.load(faces), load_model(tuned)
    dataset = as_scored(split)
    sets = read_fits(fits, dataset)
    nothing = Fits.missed([], dataset.scheme.size)
    for each_start, tables in ((start, predictions), ("detected", end_to_end)):
        for table in tables:
            write_predictions(table, dataset, sets.get((each_start, table.stem), nothing))
    # A model that was only scored keeps the errors of the run that trained it.
    if split.rows("train"):
        errors = headline_errors(dataset, sets)
        trained = replace(trained, about={**trained.about, "errors": errors})
    trained.save(model)
