"""The choice of search settings on the evaluation set (Marcel 4.4)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from asmpipe.arrays import Array
from asmpipe.evaluation import metrics


@dataclass(frozen=True)
class Cell:
    """One point of a method's grid, measured on the evaluation set."""

    search: Mapping[str, Any]  # such as {"L": 2, "n_s": 3, "it_max": 20, "q": 0.95}
    median_mse: float  # over all faces
    mean_mse: float  # over the faces that have a box
    variance_mse: float
    mean_error: float  # E_ave in pixels
    failed_points: float  # the share past 14 px
    iterations: float
    histogram: Sequence[float]  # from `metrics.error_histogram`


def rank_cells(
    searches: Sequence[Mapping[str, Any]], found: Array, iterations: Array, true: Array
) -> list[Cell]:
    """The lowest median MSE first, from (N, cells, n, 2) points and (N, cells) iterations."""
    cells = []
    for search, points, counts in zip(searches, found.swapaxes(0, 1), iterations.T, strict=True):
        squared, errors = metrics.mse(points, true), metrics.point_errors(points, true)
        fitted = np.isfinite(squared)
        cells.append(
            Cell(
                search=search,
                median_mse=float(np.median(squared)),
                mean_mse=float(squared[fitted].mean()),
                variance_mse=float(squared[fitted].var()),
                mean_error=float(metrics.mean_error(points, true)[fitted].mean()),
                failed_points=metrics.failed_points(errors),
                iterations=float(counts[fitted].mean()),
                histogram=metrics.error_histogram(errors).tolist(),
            )
        )
    return sorted(cells, key=lambda cell: (cell.median_mse, cell.mean_mse))


def grid_table(cells: Sequence[Cell]) -> pd.DataFrame:
    """A row a cell: its settings, and then its measures."""
    settings = pd.DataFrame([cell.search for cell in cells], dtype=object)
    return pd.concat([settings, pd.DataFrame(cells).drop(columns=["search", "histogram"])], axis=1)
