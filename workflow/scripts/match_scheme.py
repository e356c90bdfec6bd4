"""Keep the annotations that a model trained elsewhere can be scored against."""

from pathlib import Path

from asmpipe.datasets.faces import Dataset
from asmpipe.evaluation.comparable import comparable_with
from asmpipe.model import load_model
from asmpipe.stages.provenance import noting_seen


def main(ingested: Path, model: Path, faces: Path) -> None:
    scored = load_model(model)
    dataset = comparable_with(Dataset.load(ingested), scored.scheme, scored.shape_model)
    noting_seen(dataset, scored).save(faces)
