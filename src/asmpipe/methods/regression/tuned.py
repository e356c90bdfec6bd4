"""A tuned cascade: its parent's fit, mapped to its own points, and refined by its own stages."""

import numpy as np

from asmpipe.arrays import Array
from asmpipe.geometry.similarity import pose
from asmpipe.io.hdf5 import subgroup
from asmpipe.methods.base import Weights
from asmpipe.methods.regression.confidence import evidence
from asmpipe.methods.regression.fitting import Attempt, CropPredictor
from asmpipe.methods.regression.kernels import PackedOctaves, advance
from asmpipe.methods.regression.predictor import CascadePredictor
from asmpipe.methods.regression.stack import stack, stages_of
from asmpipe.shapes.point_map import PointMap

PARENT = "parent"  # the group that holds the weights of the model that it started from


def any_cascade(weights: Weights) -> CropPredictor:
    return (TunedPredictor if subgroup(weights, PARENT) else CascadePredictor)(weights)


class MappedParent:
    """The parent, taking and giving shapes in the tuned model's scheme."""

    def __init__(self, weights: Weights) -> None:
        self.predictor = any_cascade(subgroup(weights, PARENT))
        self.forward, self.back = (
            PointMap.from_arrays(subgroup(weights, name)) for name in ("map", "map_back")
        )

    def attempt(self, octaves: PackedOctaves, start: Array) -> Attempt:
        mean = self.predictor.placement.mean
        turn, shift = pose(self.back(start), mean)
        return self.predictor.attempt(octaves, mean * turn + shift)

    def resume(self, octaves: PackedOctaves, start: Array) -> Attempt:
        return self.predictor.resume(octaves, self.back(start))


class TunedPredictor(CropPredictor):
    """It has no judge of its own: the parent's has seen far more faces and clutter."""

    def __init__(self, weights: Weights) -> None:
        super().__init__(weights)
        self._parent, self._stages = MappedParent(weights), stack(stages_of(weights))
        self._share = float(weights["share"][0])
        self.stage_count = self._parent.predictor.stage_count + len(self._stages.spans)
        means = self._parent.forward
        nearest = np.abs(means.target[:, None] - means.source).argmin(axis=1)
        self._verdict_columns = np.r_[0, 1, 2 + nearest]

    def attempt(self, octaves: PackedOctaves, start: Array) -> Attempt:
        return self._refined(octaves, self._parent.attempt(octaves, start))

    def resume(self, octaves: PackedOctaves, start: Array) -> Attempt:
        return self._refined(octaves, self._parent.resume(octaves, start))

    def trace(self, octaves: PackedOctaves, attempt: Attempt) -> list[Array]:
        assert attempt.parent
        inherited = self._parent.predictor.trace(octaves, attempt.parent)
        own = [self._moved(octaves, attempt.start, s + 1) for s in range(len(self._stages.spans))]
        return [*map(self._parent.forward, inherited), *own]

    def _refined(self, octaves: PackedOctaves, parent: Attempt) -> Attempt:
        start = self._parent.forward(parent.shape)
        shape = self._moved(octaves, start, len(self._stages.spans))
        turn, shift = pose(shape, self.placement.mean)
        doubt = np.abs(shape - start) / abs(turn)
        judged = self._judged(evidence(parent.verdict[self._verdict_columns], doubt))
        return Attempt(*judged, parent.first_stage, start, shape, turn, shift, parent)

    def _moved(self, octaves: PackedOctaves, start: Array, stages: int) -> Array:
        """Only a share of the stages' move is taken, since their errors are not the parent's."""
        shape = advance(self._stages, 0, stages, octaves, start, self.placement.mean, False)[0]
        return start + self._share * (shape - start)
