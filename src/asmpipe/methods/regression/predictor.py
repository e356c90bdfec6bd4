"""A trained cascade, fitting faces."""

import cmath
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from asmpipe.arrays import Array
from asmpipe.features.view import View
from asmpipe.geometry.resample import cut
from asmpipe.geometry.similarity import as_complex, pose
from asmpipe.methods.base import Fit, Weights
from asmpipe.methods.regression.confidence import TYPICAL_ERROR, evidence, score
from asmpipe.methods.regression.crop import MIDDLE, SIDE, SPAN
from asmpipe.methods.regression.kernels import PackedOctaves, advance, make_octaves, run
from asmpipe.methods.regression.placement import Placement
from asmpipe.methods.regression.stack import stack, stages_of
from asmpipe.methods.regression.starter import rough_shape, starter_of

DOUBTFUL = (0.05, 0.9)  # scores that earn a restart: lower is no face, and higher is good enough
RESTARTS = (1, cmath.rect(1, 0.4), cmath.rect(1, -0.4), 0.8)  # turns of the best pose so far


class Attempt(NamedTuple):
    score: float
    evidence: Array
    verdict: Array
    start: Array  # of the stages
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
        first = self.attempt(octaves, start, rough=view.start is None)

        def in_image(shape: Array) -> Array:
            return (shape * step + (centre - MIDDLE * step)).view(np.float64).reshape(-1, 2)

        def finish(restarts: int) -> Fit:
            best, attempts = self._restart(octaves, first, restarts)
            unit = abs(best.turn) * self.placement.unit * step
            errors = np.exp(best.verdict[2:]) * (TYPICAL_ERROR * unit)
            shapes = list(map(in_image, self._trace(octaves, best.start))) if trace else ()
            return Fit(in_image(best.shape), attempts * self._judge, best.score, errors, shapes)

        return [finish(search.restarts) for search in searches]

    def attempt(self, octaves: PackedOctaves, start: Array, rough: bool = True) -> Attempt:
        """One run through the stages, judged. If `start` is `rough`, a start network goes first."""
        mean, doubts = self.placement.mean, []
        if self._starter and rough:
            start, scatter = rough_shape(self._starter, octaves, start, mean)
        shape, (turn, shift), outputs = run(self._stages, octaves, start, mean)
        if self._starter and rough:
            doubts = [scatter, np.abs(shape - start) / abs(turn)]
        weighed = evidence(outputs[: 2 + len(mean)], *doubts)
        rows = min(len(weighed), len(self._calibration))
        verdict = (weighed[:rows] * self._calibration[:rows]).sum(axis=0)
        return Attempt(score(verdict), weighed, verdict, start, shape, turn, shift)

    def _restart(self, octaves: PackedOctaves, best: Attempt, restarts: int) -> tuple[Attempt, int]:
        """The best attempt once it is beyond doubt or the restarts are used up, and how many."""
        attempts = 1
        while attempts <= restarts and DOUBTFUL[0] < best.score < DOUBTFUL[1]:
            start = self.placement.mean * (best.turn * RESTARTS[attempts - 1]) + best.shift
            best = max(best, self.attempt(octaves, start), key=lambda attempt: attempt.score)
            attempts += 1
        return best, attempts

    def _trace(self, octaves: PackedOctaves, start: Array) -> list[Array]:
        shapes = [start]
        for s in range(self._judge):
            shapes.append(advance(self._stages, s, s + 1, octaves, shapes[-1], self.placement.mean))
        return shapes
