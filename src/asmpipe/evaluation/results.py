"""What a run measured, as the stages store it and the report reads it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from asmpipe.arrays import Array
from asmpipe.datasets.faces import Dataset
from asmpipe.model import Model


@dataclass(frozen=True)
class Fits:
    """One method's fits of the faces of one split, in the dataset's order. None is left out."""

    rows: Array  # (N,) into `Dataset.faces`
    boxes: Array  # (N, 4) that the fits started from. NaN here and below for a missed face
    points: Array  # (N, n, 2)
    iterations: Array  # (N,)
    seconds: Array  # (N,) CPU time from decoded image and box to points
    scores: Array  # (N,) NaN for a method with no confidence
    expected_errors: Array  # (N, n) in pixels, likewise

    @classmethod
    def missed(cls, rows: Sequence[int], size: int) -> "Fits":
        """Fits of `size` points with every face missed, to be filled in."""
        shapes = (4,), (size, 2), (), (), (), (size,)
        return cls(np.array(rows, int), *(np.full((len(rows), *s), np.nan) for s in shapes))

    @classmethod
    def merge(cls, shards: Sequence["Fits"]) -> "Fits":
        order = np.argsort(np.concatenate([shard.rows for shard in shards]))
        return cls(
            *(np.concatenate([getattr(s, f.name) for s in shards])[order] for f in fields(cls))
        )


@dataclass(frozen=True)
class Cell:
    """One point of a method's grid, measured on the evaluation set."""

    search: Mapping[str, Any]  # such as {"L": 2, "n_s": 3, "it_max": 20, "q": 0.95}
    mean_mse: float  # over the faces that have a box
    median_mse: float  # over all faces
    variance_mse: float
    mean_error: float  # E_ave in pixels
    failed_points: float  # the share past 14 px
    histogram: Sequence[float]  # from `metrics.error_histogram`
    iterations: float


@dataclass(frozen=True)
class MethodResult:
    model: Model
    grid: Sequence[Cell]  # best first. The first is the model's
    fits: Mapping[str, Mapping[str, Fits]]  # by start, then by split


@dataclass(frozen=True)
class Run:
    """Everything measured on one dataset.

    `fits` hold `evaluation`, `test` and `darkened` from `start`. Where that is `given` and the
    detector finds these objects, they also hold `test` and `darkened` from `detected`. A split
    with no faces is absent, and a dataset that only scores a model has an empty `grid`.
    """

    name: str
    kind: str  # the dataset's reader: demo, xm2vts, imm, imm-random, caltech, 300w, bioid, folder
    dataset: Dataset
    start: str  # given or detected
    detector: str
    baseline: Mapping[str, Mapping[str, Fits]]  # the start shape in each box, like `fits`
    methods: Mapping[str, MethodResult]  # in the config's order, variants under their own names
    config: Mapping[str, Any]  # the settings that this run used
