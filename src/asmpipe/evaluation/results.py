"""What the report reads: a dataset, and each method's predictions of it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from asmpipe.arrays import Array, Box
from asmpipe.datasets.faces import Dataset
from asmpipe.datasets.kinds.base import Kind
from asmpipe.evaluation.fits import FitSets
from asmpipe.evaluation.light_curves import LightFits
from asmpipe.shapes.pca import ShapeModel

OWN_START = "own"  # where all methods are outside tools, which found their own boxes


@dataclass(frozen=True)
class MethodResult:
    """Only `fits` is needed. An outside tool has no more, and the report then leaves parts out."""

    fits: FitSets
    base: str | None = None  # the method of ours whose code ran
    settings: Mapping[str, Any] = field(default_factory=dict)  # trained with, and chosen
    departures: Mapping[str, Any] = field(default_factory=dict)  # from the settings of its paper
    grid: pd.DataFrame = field(default_factory=pd.DataFrame)  # from `rank_cells`
    trained_with_shadows: bool | None = None
    shape_model: ShapeModel | None = None
    trace: Callable[[Array, Box], Sequence[Array]] | None = None  # a fit's shapes, step by step
    light: LightFits | None = None  # its fits for the light curves
    terms: Sequence[str] = ()  # a sentence for each source whose terms the model inherits


@dataclass(frozen=True)
class Run:
    """Everything predicted on one dataset. An outside tool may have only the test set."""

    name: str
    kind: Kind
    dataset: Dataset
    split_description: str
    start: str  # given, detected or OWN_START
    detector: str
    baseline: FitSets  # the start shape in each box. Empty where nothing was trained
    methods: Mapping[str, MethodResult]  # in the config's order, variants under their own names
    config: Mapping[str, Any]  # the settings that this run used
    subsets: Mapping[str, Sequence[int]] = field(default_factory=dict)  # of the test set's rows
    whole_image: bool = False  # nothing was detected, and each image was its own box
