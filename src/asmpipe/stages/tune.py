"""Trying a trained method's search settings on the evaluation set, and calibrating the best."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from asmpipe.arrays import Array
from asmpipe.datasets.faces import Dataset
from asmpipe.features.cache import FeatureCache
from asmpipe.methods.base import Method, Weights, make_search


def fit_grid(
    method: Method,
    weights: Weights,
    searches: Sequence[Mapping[str, Any]],
    boxed: Dataset,
    rows: list[int],
    cache: FeatureCache,
) -> dict[str, Array]:
    """`rows`, (N, cells, n, 2) `points` and (N, cells) `iterations`: NaN for a face with no box."""
    predictor = method.predictor(weights, boxed.scheme)
    cells = [make_search(method, search) for search in searches]
    points = np.full((len(rows), len(cells), boxed.scheme.size, 2), np.nan)
    iterations = np.full(points.shape[:2], np.nan)
    for row, view in cache.views(boxed.faces, rows).items():
        index = rows.index(row)
        for cell, fit in enumerate(predictor.fit(view, cells)):
            points[index, cell], iterations[index, cell] = fit.points, fit.iterations
    return {"rows": np.array(rows, int), "points": points, "iterations": iterations}


def calibrate_confidence(
    method: Method,
    weights: Weights,
    search: Mapping[str, Any],
    boxed: Dataset,
    cache: FeatureCache,
    seed: int,
) -> Weights:
    views = cache.views(boxed.faces, boxed.rows("evaluation"))
    chosen, shapes = make_search(method, search), boxed.shapes(views)
    return method.calibrate(weights, chosen, list(views.values()), shapes, boxed.scheme, seed)
