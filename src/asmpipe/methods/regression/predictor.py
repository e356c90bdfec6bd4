"""A trained cascade, fitting faces."""

import cmath
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from asmpipe.arrays import Array, as_complex
from asmpipe.features.view import View
from asmpipe.geometry.resample import cut
from asmpipe.geometry.similarity import pose
from asmpipe.methods.base import Fit, Weights
from asmpipe.methods.regression.confidence import TYPICAL_ERROR, evidence, score
from asmpipe.methods.regression.crop import MIDDLE, SIDE, SPAN
from asmpipe.methods.regression.kernels import PackedOctaves, advance, make_octaves, run
from asmpipe.methods.regression.placement import Placement
from asmpipe.methods.regression.stack import stack, stages_of
from asmpipe.methods.regression.starter import rough_shape, starter_of

DOUBTFUL = (0.05, 0.9)  # scores that earn a restart: lower is no face, and higher is good enough
# A fit from a start shape runs only so many last stages, unless its score is then doubtful or
# they moved the points by more than this, in spans.
FINE_STAGES, SETTLED = 2, 0.025
STARTER_SHARE = 0.3  # of the start network's shape in the result: its errors are not the stages'
RESTARTS = (1, cmath.rect(1, 0.4), cmath.rect(1, -0.4), 0.8)  # turns of the best pose so far


class Attempt(NamedTuple):
    score: float
    evidence: Array
    verdict: Array
    first_stage: int
    start: Array  # of that stage
    shape: Array
    turn: complex
    shift: complex


class CascadePredictor:
    def __init__(self, weights: Weights) -> None:
        self.placement, self._starter = Placement.from_arrays(weights), starter_of(weights)
        self._stages = stack(stages_of(weights))
        self._judge = len(self._stages.spans) - 1
        self._calibration = weights["calibration"]

    def fit(self, view: View, searches: Sequence[Any], trace: bool = False) -> list[Fit]:
        mean = self.placement.mean
        if view.start is None:
            centre, span = self.placement.locate(view.box, view.roll)
            start = mean * cmath.rect(SPAN, view.roll) + MIDDLE
        else:
            across, centre = pose(as_complex(view.start), mean)
            span = abs(across)
            start = (as_complex(view.start) - centre) * (SPAN / span) + MIDDLE
        step = span / SPAN
        octaves = make_octaves(cut(view.grey(), centre, step, SIDE))
        first = self.attempt(octaves, start) if view.start is None else self._resume(octaves, start)

        def in_image(shape: Array) -> Array:
            return (shape * step + (centre - MIDDLE * step)).view(np.float64).reshape(-1, 2)

        def finish(restarts: int) -> Fit:
            best, attempts = self._restart(octaves, first, restarts)
            unit = abs(best.turn) * self.placement.unit * step
            errors = np.exp(best.verdict[2:]) * (TYPICAL_ERROR * unit)
            shapes = list(map(in_image, self._trace(octaves, best))) if trace else ()
            stages = attempts * self._judge - first.first_stage
            return Fit(in_image(best.shape), stages, best.score, errors, shapes)

        return [finish(search.restarts) for search in searches]

    def attempt(
        self, octaves: PackedOctaves, start: Array, first_stage: int | None = None
    ) -> Attempt:
        """One judged run: from `first_stage` on, or else from the very beginning."""
        mean, scatter = self.placement.mean, None
        if self._starter and first_stage is None:
            start, scatter = rough_shape(self._starter, octaves, start, mean)
        shape, (turn, shift), outputs = run(self._stages, first_stage or 0, octaves, start, mean)
        doubts = []
        if scatter is not None:
            doubts = [scatter, np.abs(shape - start) / abs(turn)]
            shape += STARTER_SHARE * (start - shape)
        weighed = evidence(outputs[: 2 + len(mean)], *doubts)
        rows = min(len(weighed), len(self._calibration))
        verdict = (weighed[:rows] * self._calibration[:rows]).sum(axis=0)
        return Attempt(
            score(verdict), weighed, verdict, first_stage or 0, start, shape, turn, shift
        )

    def _resume(self, octaves: PackedOctaves, start: Array) -> Attempt:
        fine = self.attempt(octaves, start, max(self._judge - FINE_STAGES, 0))
        settled = np.abs(fine.shape - start).sum() < SETTLED * SPAN * len(start)
        return fine if settled and fine.score >= DOUBTFUL[1] else self.attempt(octaves, start)

    def _restart(self, octaves: PackedOctaves, best: Attempt, restarts: int) -> tuple[Attempt, int]:
        """The best attempt once it is beyond doubt or the restarts are used up, and how many."""
        attempts = 1
        while attempts <= restarts and DOUBTFUL[0] < best.score < DOUBTFUL[1]:
            start = self.placement.mean * (best.turn * RESTARTS[attempts - 1]) + best.shift
            best = max(best, self.attempt(octaves, start), key=lambda attempt: attempt.score)
            attempts += 1
        return best, attempts

    def _trace(self, octaves: PackedOctaves, attempt: Attempt) -> list[Array]:
        shapes = [attempt.start]
        for s in range(attempt.first_stage, self._judge - 1):
            shapes.append(advance(self._stages, s, s + 1, octaves, shapes[-1], self.placement.mean))
        return [*shapes, attempt.shape]
