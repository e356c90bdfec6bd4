"""Fit one shard of the evaluation faces with every cell of a method's grid."""

from pathlib import Path
from typing import Any

import numpy as np

from asmpipe.datasets.faces import Dataset
from asmpipe.io.hdf5 import read_arrays, write_arrays
from asmpipe.methods.base import make_method, make_search
from asmpipe.stages.shards import in_shard
from asmpipe.stages.views import cached_views


def run(
    boxed: Path,
    cache: list[Path],
    trained: Path,
    fits: Path,
    searches: list[dict[str, Any]],
    shard: list[int],
) -> None:
    dataset, (header, weights) = Dataset.load(boxed), read_arrays(trained)
    method = make_method(header["method"], header["settings"])
    predictor = method.predictor(weights, dataset.scheme)
    cells = [make_search(method, search) for search in searches]
    rows = in_shard(dataset.rows("evaluation"), shard)
    points = np.full((len(cells), len(rows), dataset.scheme.size, 2), np.nan)
    iterations = np.full(points.shape[:2], np.nan)
    for row, view in cached_views(dataset, rows, cache).items():
        index = rows.index(row)
        for cell, fit in enumerate(predictor.fit(view, cells)):
            points[cell, index], iterations[cell, index] = fit.points, fit.iterations
    arrays = {"points": points, "iterations": iterations}
    write_arrays(fits, {"searches": searches, "rows": rows}, arrays)
