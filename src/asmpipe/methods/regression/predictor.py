"""A trained cascade: any start network, then the stages, then the judge."""

import numpy as np

from asmpipe.arrays import Array
from asmpipe.geometry.similarity import pose
from asmpipe.methods.base import Weights
from asmpipe.methods.regression.confidence import evidence
from asmpipe.methods.regression.crop import SPAN
from asmpipe.methods.regression.fitting import DOUBTFUL, Attempt, CropPredictor
from asmpipe.methods.regression.kernels import PackedOctaves, advance
from asmpipe.methods.regression.stack import stack, stages_of
from asmpipe.methods.regression.starter import rough_shape, starter_of

# A fit from a start shape runs only so many last stages, unless its score is then doubtful or
# they moved the points by more than this, in spans.
FINE_STAGES, SETTLED = 2, 0.025
STARTER_SHARE = 0.3  # of the start network's shape in the result: its errors are not the stages'


class CascadePredictor(CropPredictor):
    def __init__(self, weights: Weights) -> None:
        super().__init__(weights)
        self._starter, self._stages = starter_of(weights), stack(stages_of(weights))
        self.stage_count = len(self._stages.spans) - 1

    def attempt(
        self, octaves: PackedOctaves, start: Array, first_stage: int | None = None
    ) -> Attempt:
        """One judged run: from `first_stage` on, or else from the very beginning."""
        mean, scatter = self.placement.mean, None
        if self._starter and first_stage is None:
            start, scatter = rough_shape(self._starter, octaves, start, mean)
        first, last = first_stage or 0, self.stage_count
        shape, outputs = advance(self._stages, first, last, octaves, start, mean, True)
        (turn, shift), doubts = pose(shape, mean), []
        if scatter is not None:
            doubts = [scatter, np.abs(shape - start) / abs(turn)]
            shape += STARTER_SHARE * (start - shape)
        judged = self._judged(evidence(outputs[: 2 + len(mean)], *doubts))
        return Attempt(*judged, first, start, shape, turn, shift)

    def resume(self, octaves: PackedOctaves, start: Array) -> Attempt:
        fine = self.attempt(octaves, start, max(self.stage_count - FINE_STAGES, 0))
        settled = np.abs(fine.shape - start).sum() < SETTLED * SPAN * len(start)
        return fine if settled and fine.score >= DOUBTFUL[1] else self.attempt(octaves, start)

    def trace(self, octaves: PackedOctaves, attempt: Attempt) -> list[Array]:
        shapes, mean = [attempt.start], self.placement.mean
        for s in range(attempt.first_stage, self.stage_count - 1):
            shapes.append(advance(self._stages, s, s + 1, octaves, shapes[-1], mean, False)[0])
        return [*shapes, attempt.shape]
