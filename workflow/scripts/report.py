"""Write the report from every method's predictions."""

import json
from pathlib import Path
from typing import Any

import pandas as pd

from asmpipe.datasets.faces import Dataset
from asmpipe.datasets.folds import as_scored
from asmpipe.datasets.kinds import KINDS
from asmpipe.datasets.splits import Split
from asmpipe.datasets.subsets import subsets_of
from asmpipe.evaluation.darkened_images import replace_darkened_images
from asmpipe.evaluation.fits import read_fits
from asmpipe.evaluation.light_curves import read_light_fits
from asmpipe.evaluation.results import Run
from asmpipe.io.atomic import write_text
from asmpipe.model import load_model
from asmpipe.report.page import write_report
from asmpipe.stages.report import method_result
from asmpipe.stages.score import beside_ours


def main(
    faces: Path,
    split: Path,
    baseline: list[Path],
    models: list[Path],
    fits: list[Path],
    light: list[Path],
    cells: list[Path],
    record: Path,
    predictions: dict[str, str],
    **run: Any,
) -> None:
    """A method's files lie in a folder of its name. A scored model has no cells."""
    dataset, kind = as_scored(Dataset.load(faces)), KINDS[run["kind"]]
    settings = run["config"]["report"]
    grids = {path.parent.name: json.loads(path.read_bytes()) for path in cells}
    loaded = dict(zip(run["methods"], map(load_model, models), strict=True))
    methods = {
        name: method_result(
            model,
            read_fits([path for path in fits if path.parent.name == name], dataset),
            read_light_fits([path for path in light if path.parent.name == name]),
            pd.DataFrame(grids.get(name)),
            run["departures"][name],
            traced=not run["config"]["folds"],
        )
        for name, model in loaded.items()
    }
    results = Run(
        name=run["name"],
        kind=kind,
        dataset=dataset,
        split_description=Split.load(split).description,
        start=run["start"],
        detector=run["detector"],
        baseline=read_fits(baseline, dataset),
        methods=methods,
        config=run["config"],
        subsets=subsets_of(dataset, kind, settings["breakdown"]),
        whole_image=all(model.takes_whole_image for model in loaded.values()),
    )
    results = beside_ours(results, {name: Path(path) for name, path in predictions.items()})
    write_report(results, record.parent)
    replace_darkened_images(dataset, record.parent, settings["darkened_images"])
    write_text(record, json.dumps(run, indent=1))
