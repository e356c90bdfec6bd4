"""Le and Vo's future work (section 5): ASM-SVM for the whole face, and then for each part.

The second search gives each eye, the nose, the mouth and so on a pose and a shape model of its
own. In both, expectation maximisation weights down the landmarks that went wrong.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated

import numpy as np

from asmpipe.arrays import Array
from asmpipe.features.view import View
from asmpipe.io.hdf5 import grouped, subgroup
from asmpipe.methods.active.candidates import MAX_REACH
from asmpipe.methods.active.robust_fit import robust_fit
from asmpipe.methods.active.search import ShapeSearch, Stage, StoppingSearch
from asmpipe.methods.asm_svm import AsmSvm
from asmpipe.methods.base import Between, Weights
from asmpipe.shapes.pca import ShapeModel, complete
from asmpipe.shapes.procrustes import shape_size
from asmpipe.shapes.schemes import Scheme

FEWEST_POINTS = 4  # a pose alone fits two points exactly, and leaves a third too little to say


@dataclass(frozen=True, kw_only=True)
class Search(StoppingSearch):
    part_n_s: Annotated[int, Between(0, MAX_REACH)]  # n_s of the parts, at level 0. 0 skips them
    wrong: Annotated[float, Between(0, 0.9)]  # the share of landmarks expected to go wrong
    em_steps: Annotated[int, Between(0, 100)]  # in each iteration


@dataclass(frozen=True)
class HierarchicalSearch(ShapeSearch):
    parts: Sequence[tuple[Array, ShapeModel]]  # each one's landmarks, and their model

    def stages(self, search: Search) -> Iterator[Stage]:  # type: ignore[override]
        def stage(level: int, reach: int, fit: Callable[..., Array]) -> Stage:
            def constrain(points: Array, targets: Array) -> Array:
                area = float(2 * reach + 1) ** 2
                plain = partial(fit, points)
                return robust_fit(plain, targets, float(search.wrong), area, search.em_steps)[0]

            return Stage(level, reach, constrain)

        def fit_parts(points: Array, targets: Array) -> Array:
            """A landmark of no part stays where the whole face put it."""
            shape = points.copy()
            for landmarks, model in self.parts:
                shape[landmarks] = model.fit(targets[landmarks], float(search.limit))
            return shape

        yield from (stage(*whole) for whole in super().stages(search))
        if search.part_n_s and self.parts:
            yield stage(0, search.part_n_s, fit_parts)


class AsmHierarchical(AsmSvm):
    Search = Search

    def train(self, views: Sequence[View], shapes: Array, scheme: Scheme, seed: int) -> Weights:
        weights = dict(super().train(views, shapes, scheme, seed))
        whole = complete(self.training_shapes(views, shapes, scheme))
        for number, landmarks in enumerate(separate_parts(scheme, whole.mean(axis=0))):
            part = whole[:, landmarks]
            # Where all of a part's points were put on one spot, it has no pose.
            if len(part := part[shape_size(part) > 1e-6]):
                arrays = ShapeModel.learn(part, self.settings.variance).arrays()
                weights |= grouped(f"parts/{number}", arrays | {"landmarks": np.array(landmarks)})
        return weights

    def predictor(self, weights: Weights, scheme: Scheme) -> ShapeSearch:
        stored = subgroup(weights, "parts")
        numbers = sorted({name.partition("/")[0] for name in stored}, key=int)
        each = [subgroup(stored, number) for number in numbers]
        parts = [(part["landmarks"], ShapeModel.from_arrays(part)) for part in each]
        return HierarchicalSearch(**vars(super().predictor(weights, scheme)), parts=parts)


METHOD = AsmHierarchical


def separate_parts(scheme: Scheme, mean: Array) -> list[list[int]]:
    """The scheme's parts that are large enough, with a pair such as the eyes split in two."""
    parts, mirror = [], scheme.mirror
    for name, points in scheme.parts().items():
        lines = [contour.points for contour in scheme.contours if contour.part == name]
        if mirror and not any(mirror[point] in line for line in lines for point in line):
            left = [point for point in points if mean[point, 0] < mean[mirror[point], 0]]
            parts += [left, [point for point in points if point not in left]]
        else:
            parts.append(points)
    return [points for points in parts if len(points) >= FEWEST_POINTS]
