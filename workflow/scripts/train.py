"""Train one method, unless it last trained on the same faces with the same code and settings."""

from pathlib import Path
from typing import Any

from asmpipe.datasets.faces import Dataset
from asmpipe.features.cache import FeatureCache
from asmpipe.io.hdf5 import write_arrays
from asmpipe.methods.base import make_method
from asmpipe.model import load_model
from asmpipe.stages.kept import KEPT, kept_or_trained
from asmpipe.stages.provenance import check_unseen
from asmpipe.stages.train import train_method


def main(
    boxed: Path,
    cache: list[Path],
    trained: Path,
    base: str,
    settings: dict[str, Any],
    seed: int,
    code: list[str],
    parent: str | None,
) -> None:
    method, dataset = make_method(base, settings), Dataset.load(boxed)
    start = load_model(parent) if parent else None
    if start:
        check_unseen(dataset, start)
    faces = [dataset.faces[row].key for row in dataset.rows("train")]
    weights = kept_or_trained(
        trained.with_name(KEPT),
        [base, settings, seed, code, dataset.scheme.to_dict(), faces],
        lambda: train_method(method, dataset, FeatureCache(cache), seed, start),
    )
    write_arrays(trained, {"base": base, "settings": settings}, weights)
