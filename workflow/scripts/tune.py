"""Choose a method's search settings, calibrate its confidence, and make it a model."""

import json
from pathlib import Path
from typing import Any

from asmpipe.datasets.faces import Dataset
from asmpipe.datasets.splits import Split
from asmpipe.evaluation.box_calibration import Framing
from asmpipe.evaluation.fits import joined
from asmpipe.evaluation.grid import grid_table, rank_cells
from asmpipe.features.cache import FeatureCache
from asmpipe.io.atomic import write_text
from asmpipe.io.formats.tables import csv_text
from asmpipe.io.hdf5 import read_arrays
from asmpipe.methods.base import make_method
from asmpipe.model import Model
from asmpipe.stages.tune import calibrate_confidence


def main(
    boxed: Path,
    split: Path,
    cache: list[Path],
    trained: Path,
    calibration: Path,
    fits: list[Path],
    tuned: Path,
    cells: Path,
    table: Path,
    name: str,
    detector: str,
    min_face: float | None,
    training: dict[str, Any],
) -> None:
    dataset = Dataset.load(boxed)
    headers, shards = zip(*map(read_arrays, fits), strict=True)
    ranked = rank_cells(headers[0]["searches"], joined(shards), dataset)
    write_text(cells, json.dumps(ranked.to_dict("records")))
    data = "generated" if training["generated"] else "real"
    write_text(table, csv_text(grid_table(ranked).assign(data=data, start=training["start"])))

    (header, weights), search = read_arrays(trained), ranked["search"][0]
    method, seed = make_method(header["base"], header["settings"]), training["seed"]
    boxes = Framing.load(calibration)
    training |= {f"{each}_faces": len(dataset.rows(each)) for each in ("train", "evaluation")}
    Model(
        name=name,
        method_name=header["base"],
        scheme=dataset.scheme,
        settings=header["settings"],
        search=search,
        weights=calibrate_confidence(method, weights, search, dataset, FeatureCache(cache), seed),
        detector=detector if boxes.around_points else None,
        reframing=tuple(boxes.to_given),
        about={"training": training | {"split": Split.load(split).description}},
        min_face=min_face,
    ).save(tuned)
