"""Train the census-transform detector on a dataset's training faces."""

from pathlib import Path
from typing import Any

from asmpipe.datasets.faces import Dataset
from asmpipe.detect.mct.training import Settings, train_detector


def main(faces: Path, weights: Path, settings: dict[str, Any], seed: int) -> None:
    dataset = Dataset.load(faces)
    training, evaluation = (
        [dataset.faces[row] for row in dataset.rows(split)] for split in ("train", "evaluation")
    )
    train_detector(training, evaluation, dataset.scheme, Settings(**settings), seed, weights)
