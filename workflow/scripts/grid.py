"""Fit one shard of the evaluation faces with every cell of a method's grid."""

from pathlib import Path
from typing import Any

from asmpipe.datasets.faces import Dataset
from asmpipe.features.cache import FeatureCache
from asmpipe.io.hdf5 import read_arrays, write_arrays
from asmpipe.methods.base import make_method
from asmpipe.stages.shards import in_shard
from asmpipe.stages.tune import fit_grid


def main(
    boxed: Path,
    cache: list[Path],
    trained: Path,
    fits: Path,
    searches: list[dict[str, Any]],
    shard: list[int],
) -> None:
    dataset, (header, weights) = Dataset.load(boxed), read_arrays(trained)
    method = make_method(header["base"], header["settings"])
    rows = in_shard(dataset.rows("evaluation"), shard)
    fitted = fit_grid(method, weights, searches, dataset, rows, FeatureCache(cache))
    write_arrays(fits, {"searches": searches}, fitted)
