"""The coarse-to-fine search (Marcel 2.1.3, Algorithm 1) that all eight methods run."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Annotated, NamedTuple

import numpy as np

from asmpipe.arrays import Array
from asmpipe.features.face_crop import LEVELS, from_level, to_frame, to_image, to_level
from asmpipe.features.view import View
from asmpipe.methods.active.candidates import MAX_REACH, Costs, best_moves, contour_normals
from asmpipe.methods.active.stopping import Rule, has_converged
from asmpipe.methods.base import Between, Fit
from asmpipe.shapes.pca import ShapeModel


@dataclass(frozen=True)
class Search:
    L: Annotated[int, Between(0, LEVELS - 1)]  # the coarsest level
    n_s: Annotated[int, Between(1, MAX_REACH)]  # the longest move, in pixels of the level
    it_max: Annotated[int, Between(1, 200)]  # iterations a level
    q: Annotated[float, Between(0, 1)]  # the share of the landmarks that must settle to end a level
    limit: Annotated[float, Between(0, 10)]  # on each shape parameter, in standard deviations
    shrink_window: bool  # halve n_s at each finer level
    many_starts: bool  # also start from each learned pose, and keep the cheapest fit

    def reach(self, level: int) -> int:
        return max(self.n_s >> (self.L - level), 1) if self.shrink_window else self.n_s

    @property
    def rule(self) -> Rule:
        return "candidates"


@dataclass(frozen=True)
class StoppingSearch(Search):
    """A search whose block also chooses the rule that ends a level."""

    stop: Rule = "candidates"  # the default is what a model file without the key was tuned with

    @property
    def rule(self) -> Rule:
        return self.stop


class Stage(NamedTuple):
    """Iterations at one level, until they converge."""

    level: int
    reach: int
    constrain: Callable[[Array, Array], Array]  # from the points and their targets to a new shape


@dataclass(frozen=True)
class ShapeSearch:
    """The predictor of an Active Shape Model. `starts` are in the face crop, the mean one first."""

    shape_model: ShapeModel
    starts: Array
    neighbours: Array
    square: bool
    level_costs: Callable[[View, int], Costs]

    def fit(self, view: View, searches: Sequence[Search], trace: bool = False) -> list[Fit]:
        costs = cache(lambda level: self.level_costs(view, level))
        fits = []
        for search in searches:
            starts = self.starts if search.many_starts else self.starts[:1]
            if view.start is not None:
                starts = to_frame(view.start[None], view.box)
            paths = [self._descend(start, costs, search) for start in starts]
            path = paths[0]
            if len(paths) > 1:
                path = min(paths, key=lambda path: self._misfit(path[-1][0], costs, search))
            shown = [to_image(from_level(*step), view.box) for step in path[0 if trace else -1 :]]
            iterations = sum(len(path) - 1 for path in paths)
            fits.append(Fit(shown[-1], iterations, trace=shown if trace else ()))
        return fits

    def stages(self, search: Search) -> Iterator[Stage]:
        def constrain(_: Array, targets: Array) -> Array:
            return self.shape_model.fit(targets, float(search.limit))

        for level in range(search.L, -1, -1):
            yield Stage(level, search.reach(level), constrain)

    def _descend(
        self, start: Array, costs: Callable[[int], Costs], search: Search
    ) -> list[tuple[Array, int]]:
        """The start and each iteration's shape, with the level whose pixels it is in."""
        path = [(to_level(start, 0), 0)]
        for level, reach, constrain in self.stages(search):
            points = to_level(from_level(*path[-1]), level)
            level_costs, shapes = costs(level), [points]
            for _ in range(search.it_max):
                normals = contour_normals(points, self.neighbours)
                candidates = level_costs(points, normals, reach)
                targets, central = best_moves(candidates, points, normals, reach, self.square)
                shapes.append(points := constrain(points, targets))
                if has_converged(search.rule, search.q, shapes, central, reach):
                    break
            path += [(shape, level) for shape in shapes[1:]]
        return path

    def _misfit(self, points: Array, costs: Callable[[int], Costs], search: Search) -> float:
        """The mean cost right at a fitted shape's points, over the levels searched."""
        normals = contour_normals(points, self.neighbours)
        shape = from_level(points, 0)
        return sum(
            float(np.mean(costs(level)(to_level(shape, level), normals, 0)))
            for level in range(search.L + 1)
        )
