"""An Active Appearance Model: a shape model, and a model of the whole appearance at each level.

A method built on this says which feature image it reads, and how it describes a shape there.
"""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Annotated, Any, ClassVar

import numpy as np

from asmpipe.arrays import Array
from asmpipe.features.face_crop import LEVELS, to_frame, to_level
from asmpipe.features.view import View
from asmpipe.io.hdf5 import grouped, subgroup
from asmpipe.methods.appearance.description import Description
from asmpipe.methods.appearance.motions import Motions
from asmpipe.methods.appearance.pca import AppearanceModel
from asmpipe.methods.appearance.search import AppearanceSearch, Level, Search
from asmpipe.methods.appearance.training import learn_level
from asmpipe.methods.base import Between, Method, Weights
from asmpipe.shapes.pca import ShapeModel, complete
from asmpipe.shapes.procrustes import shape_size
from asmpipe.shapes.schemes import Scheme

MOST_FACES = 2000  # whose descriptions are held in memory. Of more, a random sample is taken


@dataclass(frozen=True)
class AppearanceSettings:
    finest: Annotated[int, Between(0, LEVELS - 1)]  # the level at which a search ends
    coarsest: Annotated[int, Between(0, LEVELS - 1)]  # that is trained. L must be no more
    variance: Annotated[float, Between(0.5, 1)]  # the share that the shape modes explain
    modes: Annotated[int, Between(0, 500)]  # of appearance, at most
    displacement: Annotated[float, Between(0.25, 10)]  # that measures the Jacobian, in level pixels


class ActiveAppearanceMethod(Method):
    Search = Search
    feature: ClassVar[str]

    def layout(self, reference: Array) -> Weights:
        """What `description` needs to know of the (n, 2) mean shape, in pixels of one level."""
        return {}

    @abstractmethod
    def description(self, layout: Weights, scheme: Scheme) -> Description: ...

    @property
    def features(self) -> tuple[str, ...]:
        return (self.feature,)

    @property
    def levels(self) -> range:
        return range(self.settings.finest, self.settings.coarsest + 1)

    def check(self, search: Any) -> str | None:
        if search.L not in self.levels:
            ends = f"train.finest ({self.settings.finest}) to coarsest ({self.settings.coarsest})"
            return f"L is {search.L}, but must be from {ends}"
        return None

    def train(self, views: Sequence[View], shapes: Array, scheme: Scheme, seed: int) -> Weights:
        shapes = np.array([to_frame(s, view.box) for s, view in zip(shapes, views, strict=True)])
        visible, shapes = ~np.isnan(shapes[..., 0]), complete(shapes)
        shape_model = ShapeModel.learn(shapes, self.settings.variance)
        weights = shape_model.arrays() | {"start": shapes.mean(axis=0)}

        rng = np.random.default_rng(seed)
        rows = np.sort(rng.permutation(len(views))[:MOST_FACES])
        for level in self.levels:
            size = shape_size(shapes).mean() / 2**level
            layout = self.layout(shape_model.mean * size)
            appearance, jacobian = learn_level(
                self.description(layout, scheme),
                (views[row].feature(self.feature, level) for row in rows),
                to_level(shapes[rows], level),
                visible[rows],
                Motions(shape_model),
                self.settings.displacement / size,
                self.settings.modes,
                rng,
            )
            learned = grouped("layout", layout) | grouped("appearance", asdict(appearance))
            weights |= grouped(f"level{level}", learned | {"jacobian": jacobian})
        return weights

    def predictor(self, weights: Weights, scheme: Scheme) -> AppearanceSearch:
        shape_model, levels = ShapeModel.from_arrays(weights), {}
        for level in self.levels:
            learned = subgroup(weights, f"level{level}")
            description = self.description(subgroup(learned, "layout"), scheme)
            appearance = AppearanceModel(**subgroup(learned, "appearance"))
            levels[level] = Level(description, appearance, learned["jacobian"], shape_model)
        return AppearanceSearch(self.feature, weights["start"], levels)
