"""`cascade`: small networks regress the shape from light-invariant descriptors, coarse to fine.

Each stage turns the face upright by the current shape, describes the gradients around some of
the landmarks, and moves them all. A last network judges the result. See docs/cascade.md.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from asmpipe.arrays import Array
from asmpipe.augment.hardship import Hardship
from asmpipe.errors import InputError
from asmpipe.features.view import View
from asmpipe.methods.base import Between, Method, Weights
from asmpipe.methods.regression import starter
from asmpipe.methods.regression.confidence import true_verdict, uncalibrated
from asmpipe.methods.regression.fitting import RESTARTS, CropPredictor
from asmpipe.methods.regression.kernels import PackedOctaves, make_octaves
from asmpipe.methods.regression.placement import Placement
from asmpipe.methods.regression.predictor import CascadePredictor
from asmpipe.methods.regression.samples import BEND, Samples
from asmpipe.methods.regression.stack import stages_of
from asmpipe.methods.regression.training import Trainer
from asmpipe.shapes.pca import ShapeModel, complete
from asmpipe.shapes.procrustes import filled
from asmpipe.shapes.schemes import Scheme

SHAPE_VARIANCE = 0.98
CALIBRATION_CROPS = 3000
POOR_CAMERA = 0.25  # the share of the crops with no shadows that are dim, noisy or blurred anyway
AT_BORDER = 0.15  # the share that reach past the photo's border
PRECISE = 2.0  # pixels of a stage, or half a descriptor's cell: below this error, a finer one helps
FINER = 1.4  # than the stage before


@dataclass(frozen=True)
class Settings:
    spans: tuple[Annotated[int, Between(16, 256)], ...]  # a stage each: pixels across the face
    crops_per_face: Annotated[int, Between(1, 10_000)]  # that each stage trains on
    min_crops: Annotated[int, Between(32, 1_000_000)]
    max_crops: Annotated[int, Between(32, 1_000_000)]
    epochs: Annotated[int, Between(1, 100)]
    shadows: Annotated[float, Between(0, 1)]  # the share of crops under synthetic shadows
    occluders: Annotated[float, Between(0, 1)] = 0.0  # the share that are partly covered
    turned: Annotated[float, Between(0, 1)] = 0.0  # the share with the head warped to turn further
    finest_span: Annotated[int, Between(0, 256)] = 0  # of stages added while the fits are precise


@dataclass(frozen=True)
class Search:
    restarts: Annotated[int, Between(0, len(RESTARTS))]  # at most, while the fit looks doubtful


class Cascade(Method):
    Settings = Settings
    Search = Search
    has_confidence = True
    follows_roll = True
    bend = BEND

    @property
    def trains_with_shadows(self) -> bool:
        return self.settings.shadows > 0

    def check(self, search: Any) -> str | None:
        if self.settings.min_crops > self.settings.max_crops:
            return "min_crops is more than max_crops"
        return None

    def train(self, views: Sequence[View], shapes: Array, scheme: Scheme, seed: int) -> Weights:
        return self.train_from(first_weights(views, shapes, scheme), views, shapes, scheme, seed)

    def train_from(
        self, start: Weights, views: Sequence[View], shapes: Array, scheme: Scheme, seed: int
    ) -> Weights:
        """The start's shape model, placement and start network stay. Its stages learn further."""
        if len(start["shape/mean"]) != scheme.size:
            raise InputError(f"the start weights are not for {scheme.size} points")
        network, placement = starter.starter_of(start), Placement.from_arrays(start)

        def first_shape(octaves: PackedOctaves) -> Array:
            if network is None:
                return placement.start
            return starter.rough_shape(network, octaves, placement.start, placement.mean)[0]

        trainer = self._trained_stages(start, views, shapes, scheme, seed, first_shape)
        trainer.add_judge()
        weights = {name: array for name, array in start.items() if not name.startswith("stages/")}
        return weights | trainer.arrays() | {"calibration": uncalibrated(scheme.size)}

    def predictor(self, weights: Weights, scheme: Scheme) -> CropPredictor:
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
        # scikit-learn takes a second to import, and fitting does not need it.
        from asmpipe.methods.regression.calibration import calibration

        # Crops need whole shapes, and a few faces may all hide a point: the mean shape places it.
        placed = filled(shapes, ShapeModel.from_arrays(weights).mean)
        shapes = np.where(np.isnan(shapes).all(axis=0), placed, shapes)
        predictor = self.predictor(weights, scheme)
        samples = self._samples(weights, views, shapes, scheme, np.random.default_rng(seed))
        evidence, truths = [], []
        for _ in range(min(CALIBRATION_CROPS, self.settings.max_crops)):
            crop, truth = samples.proposal()
            attempt = predictor.attempt(make_octaves(crop), samples.placement.start)
            evidence.append(attempt.evidence)
            truths.append(true_verdict(attempt.shape, truth, samples.placement, scheme))
        return {**weights, "calibration": calibration(np.array(evidence), np.array(truths))}

    def _trained_stages(
        self,
        weights: Weights,
        views: Sequence[View],
        shapes: Array,
        scheme: Scheme,
        seed: int,
        first_shape: Callable[[PackedOctaves], Array],
    ) -> Trainer:
        settings, random = self.settings, np.random.default_rng(seed)
        samples = self._samples(weights, views, shapes, scheme, random)
        wanted = settings.crops_per_face * len(views)
        crops = min(max(wanted, settings.min_crops), settings.max_crops)
        trainer = Trainer(samples, crops, settings.epochs, random, first_shape, stages_of(weights))
        for span in settings.spans:
            trainer.add_stage(float(span))
        in_photos = np.median([samples.placement.locate(view.box)[1] for view in views])
        finest = min(settings.finest_span, in_photos)
        while span * FINER <= finest and trainer.usual_error() * span < PRECISE:
            span = round(span * FINER)
            trainer.add_stage(float(span))
        return trainer

    def _samples(
        self,
        weights: Weights,
        views: Sequence[View],
        shapes: Array,
        scheme: Scheme,
        random: np.random.Generator,
    ) -> Samples:
        settings = self.settings
        hardship = Hardship(settings.occluders, settings.shadows, POOR_CAMERA, AT_BORDER)
        models = Placement.from_arrays(weights), ShapeModel.from_arrays(weights)
        return Samples(
            views, shapes, scheme, *models, hardship, settings.turned, random, bend=self.bend
        )


def first_weights(views: Sequence[View], shapes: Array, scheme: Scheme) -> dict[str, Array]:
    """What a cascade knows before it has any stage: the shapes, and how they lie in their boxes."""
    shape_model, boxes = ShapeModel.learn(shapes, SHAPE_VARIANCE), [view.box for view in views]
    placement = Placement.learn(shape_model.mean, complete(shapes), boxes, scheme)
    return shape_model.arrays() | placement.arrays()


METHOD = Cascade
