"""Train one method."""

from pathlib import Path
from typing import Any

from asmpipe.datasets.faces import Dataset
from asmpipe.io.hdf5 import write_arrays
from asmpipe.methods.base import make_method
from asmpipe.stages.views import cached_views


def run(
    boxed: Path, cache: list[Path], trained: Path, method: str, settings: dict[str, Any], seed: int
) -> None:
    dataset = Dataset.load(boxed)
    views = cached_views(dataset, dataset.rows("train"), cache)
    weights = make_method(method, settings).train(
        list(views.values()), dataset.shapes(views), dataset.scheme, seed
    )
    write_arrays(trained, {"method": method, "settings": settings}, weights)
