"""Write the report from everything that was measured on one dataset."""

import json
from pathlib import Path
from typing import Any

from asmpipe.datasets.faces import Dataset
from asmpipe.evaluation.results import Cell, MethodResult, Run
from asmpipe.io.atomic import write_text
from asmpipe.model import load_model
from asmpipe.report.page import write_report
from asmpipe.stages.stored_fits import read_fits


def run(record: Path, **description: Any) -> None:
    """`record` lies in the dataset's results folder, and says what `load_run` should read."""
    write_text(record, json.dumps(description, indent=1))
    write_report(load_run(record.parent), record.parent)


def load_run(folder: Path) -> Run:
    """A finished run, from `results/<dataset>`."""
    record, work = json.loads((folder / "run.json").read_bytes()), folder / "work"
    dataset, methods = Dataset.load(work / "faces.h5"), {}
    for name in record["methods"]:
        cells = (work / name / "cells.json").read_bytes() if dataset.rows("train") else "[]"
        methods[name] = MethodResult(
            load_model(folder / "models" / f"{name}.h5"),
            [Cell(**cell) for cell in json.loads(cells)],
            read_fits(work / name / f"fits-{shard}.h5" for shard in range(record["shards"])),
        )
    return Run(
        name=record["name"],
        kind=record["kind"],
        dataset=dataset,
        start=record["start"],
        detector=record["detector"],
        baseline=read_fits([work / "baseline.h5"]),
        methods=methods,
        config=record["config"],
    )
