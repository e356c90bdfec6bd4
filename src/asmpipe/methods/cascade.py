"""`cascade`: small networks regress the shape from light-invariant descriptors, coarse to fine.

Each stage turns the face upright by the current shape, describes the gradients around some of
the landmarks, and moves them all. A last network judges the result. See docs/cascade.md.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from asmpipe.arrays import Array
from asmpipe.features.view import View
from asmpipe.io.hdf5 import grouped
from asmpipe.methods.base import Between, Method, Weights
from asmpipe.methods.regression.confidence import calibration, true_verdict, uncalibrated
from asmpipe.methods.regression.placement import Placement
from asmpipe.methods.regression.predictor import RESTARTS, CascadePredictor
from asmpipe.methods.regression.samples import Samples
from asmpipe.methods.regression.training import Trainer
from asmpipe.shapes.pca import ShapeModel, complete
from asmpipe.shapes.schemes import Scheme

SHAPE_VARIANCE = 0.98
CALIBRATION_CROPS = 3000


@dataclass(frozen=True)
class Settings:
    spans: tuple[Annotated[int, Between(16, 256)], ...]  # a stage each: pixels across the face
    crops_per_face: Annotated[int, Between(1, 10_000)]  # that each stage trains on
    min_crops: Annotated[int, Between(32, 1_000_000)]
    max_crops: Annotated[int, Between(32, 1_000_000)]
    epochs: Annotated[int, Between(1, 100)]
    shadows: Annotated[float, Between(0, 1)]  # the share of crops under synthetic shadows


@dataclass(frozen=True)
class Search:
    restarts: Annotated[int, Between(0, len(RESTARTS))]  # at most, while the fit looks doubtful


class Cascade(Method):
    Settings = Settings
    Search = Search
    has_confidence = True

    @property
    def trains_with_shadows(self) -> bool:
        return self.settings.shadows > 0

    def check(self, search: Any) -> str | None:
        if self.settings.min_crops > self.settings.max_crops:
            return "min_crops is more than max_crops"
        return None

    def train(self, views: Sequence[View], shapes: Array, scheme: Scheme, seed: int) -> Weights:
        settings, random = self.settings, np.random.default_rng(seed)
        shape_model = ShapeModel.learn(shapes, SHAPE_VARIANCE)
        boxes = [view.box for view in views]
        placement = Placement.learn(shape_model.mean, complete(shapes), boxes, scheme)
        samples = Samples(views, shapes, scheme, placement, shape_model, settings.shadows, random)
        crops = min(
            max(settings.crops_per_face * len(views), settings.min_crops), settings.max_crops
        )
        trainer = Trainer(samples, crops, settings.epochs, random)
        for span in settings.spans:
            trainer.add_stage(float(span))
        trainer.add_judge()
        weights = shape_model.arrays() | placement.arrays()
        for s, stage in enumerate(trainer.stages):
            weights |= grouped(f"stages/{s}", stage)
        return weights | {"calibration": uncalibrated(scheme.size)}

    def predictor(self, weights: Weights, scheme: Scheme) -> CascadePredictor:
        return CascadePredictor(weights)

    def calibrate(
        self,
        weights: Weights,
        search: Any,
        views: Sequence[View],
        shapes: Array,
        scheme: Scheme,
        seed: int,
    ) -> Weights:
        """A few lit faces seldom hold a failure, so shadows, bad boxes and clutter add some."""
        raw = CascadePredictor({**weights, "calibration": uncalibrated(scheme.size)})
        placement, random = raw.placement, np.random.default_rng(seed)
        shape_model, shadows = ShapeModel.from_arrays(weights), self.settings.shadows
        samples = Samples(views, shapes, scheme, placement, shape_model, shadows, random)
        verdicts, truths = [], []
        for _ in range(min(CALIBRATION_CROPS, self.settings.max_crops)):
            crop, truth = samples.proposal()
            attempt = raw.attempt(crop, placement.start)
            verdicts.append(attempt.verdict)
            truths.append(true_verdict(attempt.shape, truth, placement, scheme))
        return {**weights, "calibration": calibration(np.array(verdicts), np.array(truths))}


METHOD = Cascade
