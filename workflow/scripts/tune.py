"""Choose a method's search settings, calibrate its confidence, and make it a model."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from asmpipe.datasets.faces import Dataset
from asmpipe.evaluation.box_calibration import BoxCalibration
from asmpipe.evaluation.fits import joined
from asmpipe.evaluation.grid import grid_table, rank_cells
from asmpipe.features.cache import FeatureCache
from asmpipe.io.atomic import write_text
from asmpipe.io.formats.tables import write_csv
from asmpipe.io.hdf5 import read_arrays
from asmpipe.methods.base import make_method
from asmpipe.model import Model, load_model
from asmpipe.stages.provenance import inherited_terms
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
    parent: str | None,
    public_data: str | None,
) -> None:
    dataset = Dataset.load(boxed)
    headers, shards = zip(*map(read_arrays, fits), strict=True)
    ranked = rank_cells(headers[0]["searches"], joined(shards), dataset)
    write_text(cells, json.dumps(ranked))
    data = "generated" if training["generated"] else "real"
    rows = [row | {"data": data, "start": training["start"]} for row in grid_table(ranked)]
    write_csv(table, rows[0], (row.values() for row in rows))

    (header, weights), search = read_arrays(trained), ranked[0]["search"]
    method, seed = make_method(header["base"], header["settings"]), training["seed"]
    box_calibration = BoxCalibration.load(calibration)
    training |= {f"{each}_faces": len(dataset.rows(each)) for each in ("train", "evaluation")}
    training["split"] = json.loads(split.read_bytes())["description"]
    start = load_model(parent) if parent else None
    used_detector = detector if box_calibration.around_points else None
    boxes = used_detector if training["start"] == "detected" else None
    about = {"training": training, "terms": inherited_terms(start, public_data, boxes)}
    if start:
        training["parent"] = f"{start.name}, trained on {start.about['training']['dataset']}"
    model = Model(
        name=name,
        method_name=header["base"],
        scheme=dataset.scheme,
        settings=header["settings"],
        search=search,
        weights=calibrate_confidence(method, weights, search, dataset, FeatureCache(cache), seed),
        detector=used_detector,
        reframing=tuple(box_calibration.to_given),
        about=about,
        min_face=min_face,
    )
    if start and not method.learns:
        # It is still its parent, which has not learned the framing of this dataset's boxes.
        model = replace(model, about=start.about, reframing=start.reframing)
    model.save(tuned)
