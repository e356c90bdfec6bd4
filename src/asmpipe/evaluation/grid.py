"""The choice of search settings on the evaluation set (Marcel 4.4)."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from asmpipe.arrays import Array
from asmpipe.evaluation import metrics
from asmpipe.evaluation.results import Cell


def rank_cells(
    searches: Sequence[Mapping[str, Any]], found: Array, iterations: Array, true: Array
) -> list[Cell]:
    """The lowest median MSE first, from (cells, N, n, 2) points and (cells, N) iterations."""
    cells = []
    for search, points, counts in zip(searches, found, iterations, strict=True):
        squared, errors = metrics.mse(points, true), metrics.point_errors(points, true)
        fitted = np.isfinite(squared)
        cells.append(
            Cell(
                search=search,
                mean_mse=float(squared[fitted].mean()),
                median_mse=float(np.median(squared)),
                variance_mse=float(squared[fitted].var()),
                mean_error=float(metrics.mean_error(points, true)[fitted].mean()),
                failed_points=metrics.failed_points(errors),
                histogram=metrics.error_histogram(errors).tolist(),
                iterations=float(counts[fitted].mean()),
            )
        )
    return sorted(cells, key=lambda cell: (cell.median_mse, cell.mean_mse))
