"""`bundled`: the bundled model, scored as it is beside the methods that train."""

from collections.abc import Sequence
from dataclasses import dataclass

from asmpipe.arrays import Array
from asmpipe.errors import InputError
from asmpipe.features.view import View
from asmpipe.methods.base import Method, Weights
from asmpipe.methods.cascade import Search
from asmpipe.methods.regression.predictor import CascadePredictor
from asmpipe.shapes.schemes import IBUG68, Scheme


@dataclass(frozen=True)
class Settings:
    pass


class Bundled(Method):
    Settings = Settings
    Search = Search
    has_confidence = follows_roll = needs_parent = True
    learns = False

    @property
    def trains_with_shadows(self) -> bool:
        return True

    def train(self, views: Sequence[View], shapes: Array, scheme: Scheme, seed: int) -> Weights:
        raise InputError("bundled learns nothing: it takes the bundled model's weights")

    def train_from(
        self, start: Weights, views: Sequence[View], shapes: Array, scheme: Scheme, seed: int
    ) -> Weights:
        if scheme.name != IBUG68.name:
            raise InputError(
                f"bundled gives the points of {IBUG68.name}, and the dataset has {scheme.name}. "
                "cascade-tuned adapts it to other points"
            )
        return start

    def predictor(self, weights: Weights, scheme: Scheme) -> CascadePredictor:
        return CascadePredictor(weights)


METHOD = Bundled
