"""The choice of search settings on the evaluation set (Marcel 4.4)."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from asmpipe.arrays import Array
from asmpipe.datasets.faces import Dataset
from asmpipe.evaluation.fits import Fits
from asmpipe.evaluation.measures import Measures
from asmpipe.evaluation.metrics import error_histogram

MEASURES = "median_mse", "mean_mse", "variance_mse", "mean_error_px", "failed_points", "iterations"


def rank_cells(
    searches: Sequence[Mapping[str, Any]], fitted: Mapping[str, Array], dataset: Dataset
) -> list[dict[str, Any]]:
    """A record a cell, the lowest median MSE first: its `search`, `MEASURES` and `histogram`.

    `fitted` holds the faces' `rows`, (N, cells, n, 2) `points` and (N, cells) `iterations`.
    """
    blank, cells = Fits.missed(fitted["rows"].tolist(), dataset.scheme.size), []
    for cell, search in enumerate(searches):
        fits = replace(blank, **{key: fitted[key][:, cell] for key in ("points", "iterations")})
        measures = Measures(fits, dataset)
        cells.append(
            {"search": search, "histogram": error_histogram(measures.point_errors).tolist()}
            | {name: measures[name].value for name in MEASURES}
        )
    return sorted(cells, key=lambda cell: (cell["median_mse"], cell["mean_mse"]))


def grid_table(cells: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """Rows with a column for each setting, and then the measures."""
    return [
        cell["search"] | {name.removesuffix("_px"): cell[name] for name in MEASURES}
        for cell in cells
    ]
