"""The coarse-to-fine Gauss–Newton search over pose, shape and appearance."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Annotated, NamedTuple

import numpy as np

from asmpipe.arrays import Array
from asmpipe.features.face_crop import LEVELS, from_level, to_frame, to_image, to_level
from asmpipe.features.view import View
from asmpipe.methods.appearance.description import Description
from asmpipe.methods.appearance.motions import Motions
from asmpipe.methods.appearance.pca import AppearanceModel
from asmpipe.methods.base import Between, Fit
from asmpipe.shapes.pca import ShapeModel

STEP_LENGTHS = (1.0, 0.5)  # tried in turn, until one lowers the cost
SETTLED = 0.3  # pixels of the level: a step that moves no point further ends the level


@dataclass(frozen=True)
class Search:
    L: Annotated[int, Between(0, LEVELS - 1)]  # the coarsest level
    it_max: Annotated[int, Between(1, 200)]  # iterations a level
    prior: Annotated[float, Between(0, 10)]  # the weight of the shape's cost against appearance's
    limit: Annotated[float, Between(0, 10)]  # on each shape parameter, in standard deviations


class Match(NamedTuple):
    """A shape, and its cost with the appearance that best explains the image there."""

    points: Array
    centred: Array  # the description there, minus the mean one
    shape_gradient: Array  # half the gradient of the shape's cost
    cost: float


class Level:
    """Lowers (the appearance model's cost) / D + prior × Σ bᵢ² / λᵢ at one level."""

    def __init__(
        self,
        description: Description,
        appearance: AppearanceModel,
        jacobian: Array,
        shape_model: ShapeModel,
    ) -> None:
        self._read, self._appearance = description.read, appearance
        self._shape_model, self._motions = shape_model, Motions(shape_model)
        # Appearance is refitted after a move, so only what it cannot explain of the move counts.
        weight = np.float32(1 / (appearance.noise[0] * len(appearance.mean)))
        self._descent = appearance.residuals(jacobian) * weight
        hessian, precisions = (self._descent @ jacobian.T).astype(float), self._motions.precisions
        # The last term gives a solution even to a motion that changed no training image.
        self._inverse_hessian = cache(
            lambda prior: np.linalg.inv(hessian + np.diag(prior * precisions + 1e-9))
        )

    def descend(self, image: Array, start: Array, search: Search) -> Iterator[Array]:
        """The shape after each iteration, in pixels of the level."""
        inverse = self._inverse_hessian(search.prior)
        match = self._match(image, start, search)
        for _ in range(search.it_max):
            step = -inverse @ (self._descent @ match.centred + match.shape_gradient)
            tries = (
                self._match(image, self._motions.moved(match.points, length * step), search)
                for length in STEP_LENGTHS
            )
            last, match = match, next((each for each in tries if each.cost < match.cost), match)
            yield match.points
            if np.abs(match.points - last.points).max() < SETTLED:
                return

    def _match(self, image: Array, targets: Array, search: Search) -> Match:
        points = self._shape_model.fit(targets, float(search.limit))
        centred = self._read(image, points) - self._appearance.mean
        parameters = self._motions.parameters(points)
        gradient = search.prior * self._motions.precisions * parameters
        cost = self._appearance.cost(centred) / len(centred) + float(gradient @ parameters)
        return Match(points, centred, gradient, cost)


@dataclass(frozen=True)
class AppearanceSearch:
    """The predictor of an Active Appearance Model. `start` is in the face crop."""

    feature: str
    start: Array
    levels: Mapping[int, Level]

    def fit(self, view: View, searches: Sequence[Search], trace: bool = False) -> list[Fit]:
        image = cache(lambda level: view.feature(self.feature, level))
        start = self.start if view.start is None else to_frame(view.start, view.box)
        fits = []
        for search in searches:
            path = [start]
            for level in range(search.L, min(self.levels) - 1, -1):
                steps = self.levels[level].descend(image(level), to_level(path[-1], level), search)
                path += [from_level(points, level) for points in steps]
            shown = [to_image(points, view.box) for points in path[0 if trace else -1 :]]
            fits.append(Fit(shown[-1], len(path) - 1, trace=shown if trace else ()))
        return fits
