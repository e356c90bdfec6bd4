"""The methods that compare a histogram of LBP labels with the landmark's mean one."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np

from asmpipe.arrays import Array
from asmpipe.methods.active.candidates import Costs, PixelCosts, pixel_queries
from asmpipe.methods.active.histograms import square_costs, square_histograms
from asmpipe.methods.active.method import (
    ActiveShapeMethod,
    ShapeSettings,
    TrainingFace,
    TrainingFaces,
)
from asmpipe.methods.active.search import StoppingSearch
from asmpipe.methods.base import Between, Weights


@dataclass(frozen=True)
class Settings(ShapeSettings):
    half_length: Annotated[int, Between(1, 20)]  # pixels on either side of the landmark


class HistogramMethod(ActiveShapeMethod):
    Settings = Settings
    Search = StoppingSearch

    @abstractmethod
    def histograms(self, face: TrainingFace) -> Array:
        """(n, bins) counts at the landmarks."""

    def learn(self, faces: TrainingFaces, rng: np.random.Generator) -> Weights:
        total = sum(self.histograms(face) * face.visible[:, None] for face in faces)
        return {"mean": (total / faces.visible.sum(axis=0)[:, None]).astype(np.float32)}


class SquareHistogramMethod(HistogramMethod):
    """Counts the labels in a square around the candidate, whole or as four quadrants."""

    regions: ClassVar[int]

    def histograms(self, face: TrainingFace) -> Array:
        planes, half = face.images[0], self.settings.half_length
        queries = pixel_queries(face.points, planes.shape[-1], half)
        return square_histograms(planes, queries, half, self.regions)

    def costs(self, weights: Weights, images: Sequence[Array], level: int) -> Costs:
        planes, means, half = images[0], weights["mean"], self.settings.half_length
        counts, places = np.empty(means.shape, np.int32), np.full((len(means), 2), -half)

        def chi_square(queries: Array) -> Array:
            return square_costs(planes, queries, half, means, counts, places)

        return PixelCosts(chi_square, len(means), planes.shape[-1], half, self.square)
