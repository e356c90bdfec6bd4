"""What the suites share: the folders, runs of the workflow, and the way that tables print."""

import json
import os
import shutil
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from asmpipe.arrays import Array, Box
from asmpipe.datasets.faces import Dataset
from asmpipe.evaluation.relight import face_image
from asmpipe.model import Model, load_model
from benchmarks.processes import Usage, measure
from benchmarks.timing import timed

REPOSITORY = Path(__file__).resolve().parents[1]


class Split(NamedTuple):
    images: list[Array]  # decoded, grey
    boxes: Array
    shapes: Array

    @classmethod
    def of(cls, dataset: Dataset, split: str, folder: str = "") -> "Split":
        rows = [row for row in dataset.rows(split) if folder in dataset.faces[row].image]
        faces = [dataset.faces[row] for row in rows]
        boxes = np.array([face.box for face in faces])
        return cls(list(map(face_image, faces)), boxes, dataset.shapes(rows))


@dataclass
class Bench:
    data: Path
    scratch: Path
    peers: Path
    dlib_model: Path
    peer_weights: Path
    runs: dict[str, Usage] = field(default_factory=dict)

    def snakemake(self, name: str, *flags: str, **config: Any) -> Usage:
        """Run the workflow with its results under `name`."""
        (self.scratch / f"{name}.json").write_text(
            json.dumps({"data": str(self.data), "results": name, **config})
        )
        # The demo is a new user's first run, so its time includes compiling.
        cold = {"NUMBA_CACHE_DIR": str(self.scratch / name / "numba")}
        return measure(
            *(sys.executable, "-m", "snakemake", "--snakefile", REPOSITORY / "Snakefile"),
            *("--configfile", f"{name}.json", "--cores", "all", *flags, "--quiet", "all"),
            cwd=self.scratch,
            env=os.environ | (cold if config.get("dataset") == "demo" else {}),
        )

    def fresh_run(
        self, dataset: str, methods: Sequence[str] | str = "all", folds: int | None = None
    ) -> Path:
        """The results of a run from nothing. Suites that ask for the same one share it."""
        name = run_name(dataset, methods, folds)
        if name not in self.runs:
            shutil.rmtree(self.scratch / name, ignore_errors=True)
            self.runs[name] = self.snakemake(name, dataset=dataset, methods=methods, folds=folds)
        return self.scratch / name / dataset


def run_name(dataset: str, methods: Sequence[str] | str, folds: int | None = None) -> str:
    name = f"{dataset}-{methods if isinstance(methods, str) else '+'.join(methods)}"
    return name + f"-{folds}" * bool(folds)


def dataset_of(results: Path) -> Dataset:
    return Dataset.load(results / "work" / "faces.h5")


def model_of(results: Path, method: str) -> Model:
    return load_model(results / "models" / f"{method}.h5")


def fit(model: Model, images: list[Array], boxes: Array, passes: int = 3) -> tuple[Array, float]:
    """Points and CPU ms a face, through the call that users make."""

    def one(image: Array, box: Box) -> Array:
        return model.locate(image, boxes=[box])[0].points

    found, ms = timed(one, list(zip(images, boxes.tolist(), strict=True)), passes)
    return np.array(found), ms


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Markdown, with numbers to three significant figures."""

    def cell(value: object) -> str:
        if not isinstance(value, float):
            return "" if value is None else str(value)
        return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"

    lines = [header, ["---"] * len(header), *([cell(value) for value in row] for row in rows)]
    print(f"\n### {title}\n", *(f"| {' | '.join(line)} |" for line in lines), sep="\n", flush=True)
