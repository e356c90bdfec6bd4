"""Choose a method's search settings, calibrate its confidence, and make it a model."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from asmpipe.datasets.faces import Dataset
from asmpipe.evaluation.box_calibration import Framing
from asmpipe.evaluation.grid import rank_cells
from asmpipe.evaluation.results import Cell
from asmpipe.io.atomic import write_text
from asmpipe.io.formats.tables import write_csv
from asmpipe.io.hdf5 import read_arrays
from asmpipe.methods.base import make_method, make_search
from asmpipe.model import Model
from asmpipe.stages.views import cached_views

MEASURES = "median_mse", "mean_mse", "variance_mse", "mean_error", "failed_points", "iterations"


def run(
    boxed: Path,
    cache: list[Path],
    trained: Path,
    framing: Path,
    fits: list[Path],
    tuned: Path,
    cells: Path,
    table: Path,
    name: str,
    detector: str,
    min_face: float | None,
    training: dict[str, Any],
) -> None:
    dataset, (header, weights) = Dataset.load(boxed), read_arrays(trained)
    ranked = _ranked(dataset, fits)
    write_text(cells, json.dumps([asdict(cell) for cell in ranked]))
    labels = {"data": "generated" if training["generated"] else "real", "start": training["start"]}
    write_csv(
        table,
        (*ranked[0].search, *MEASURES, *labels),
        (
            (*c.search.values(), *(getattr(c, m) for m in MEASURES), *labels.values())
            for c in ranked
        ),
    )

    method, search = make_method(header["method"], header["settings"]), ranked[0].search
    views = cached_views(dataset, dataset.rows("evaluation"), cache)
    calibrated = method.calibrate(
        weights,
        make_search(method, search),
        list(views.values()),
        dataset.shapes(views),
        dataset.scheme,
        training["seed"],
    )
    learned = Framing.load(framing)
    counts = {f"{split}_faces": len(dataset.rows(split)) for split in ("train", "evaluation")}
    Model(
        name=name,
        method_name=header["method"],
        scheme=dataset.scheme,
        settings=header["settings"],
        search=search,
        weights=calibrated,
        detector=detector if learned.around_points else None,
        reframing=tuple(learned.to_given),
        about={"training": training | counts},
        min_face=min_face,
    ).save(tuned)


def _ranked(dataset: Dataset, fits: list[Path]) -> list[Cell]:
    headers, shards = zip(*map(read_arrays, fits), strict=True)
    rows = np.concatenate([header["rows"] for header in headers]).astype(int)
    order = np.argsort(rows)
    points, iterations = (
        np.concatenate([shard[name] for shard in shards], axis=1)[:, order]
        for name in ("points", "iterations")
    )
    return rank_cells(headers[0]["searches"], points, iterations, dataset.shapes(rows[order]))
