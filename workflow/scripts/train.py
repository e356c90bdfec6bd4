"""Train one method."""

from pathlib import Path
from typing import Any

from asmpipe.datasets.faces import Dataset
from asmpipe.features.cache import FeatureCache
from asmpipe.io.hdf5 import write_arrays
from asmpipe.methods.base import make_method
from asmpipe.stages.train import train_method


def main(
    boxed: Path, cache: list[Path], trained: Path, base: str, settings: dict[str, Any], seed: int
) -> None:
    method = make_method(base, settings)
    weights = train_method(method, Dataset.load(boxed), FeatureCache(cache), seed)
    write_arrays(trained, {"base": base, "settings": settings}, weights)
