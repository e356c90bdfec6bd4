"""A trained cascade, fitting faces."""

import cmath
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from asmpipe.arrays import Array
from asmpipe.features.view import View
from asmpipe.io.hdf5 import subgroup
from asmpipe.methods.base import Fit, Weights
from asmpipe.methods.regression.confidence import TYPICAL_ERROR, score
from asmpipe.methods.regression.crop import MIDDLE, cut
from asmpipe.methods.regression.kernels import advance, make_octaves, run
from asmpipe.methods.regression.placement import Placement
from asmpipe.methods.regression.stack import stack

DOUBTFUL = (0.05, 0.9)  # scores that earn a restart: lower is no face, and higher is good enough
RESTARTS = (1, cmath.rect(1, 0.4), cmath.rect(1, -0.4), 0.8)  # turns of the best pose so far


class Attempt(NamedTuple):
    score: float
    verdict: Array
    start: Array
    shape: Array
    turn: complex
    shift: complex


class CascadePredictor:
    def __init__(self, weights: Weights) -> None:
        self.placement = Placement.from_arrays(weights)
        count = sum(name.endswith("/span") for name in weights)
        self._stages = stack([subgroup(weights, f"stages/{s}") for s in range(count)])
        self._judge = count - 1
        self._gains, self._biases = weights["calibration"]

    def fit(self, view: View, searches: Sequence[Any], trace: bool = False) -> list[Fit]:
        centre, step = self.placement.frame(view.box)
        crop = cut(view.grey(), centre, step)
        first = self.attempt(crop, self.placement.start)

        def in_image(shape: Array) -> Array:
            return (shape * step + (centre - MIDDLE * step)).view(np.float64).reshape(-1, 2)

        def finish(restarts: int) -> Fit:
            best, attempts = self._restart(crop, first, restarts)
            unit = abs(best.turn) * self.placement.unit * step
            errors = np.exp(best.verdict[2:]) * (TYPICAL_ERROR * unit)
            shapes = list(map(in_image, self._trace(crop, best.start))) if trace else ()
            return Fit(in_image(best.shape), attempts * self._judge, best.score, errors, shapes)

        return [finish(search.restarts) for search in searches]

    def attempt(self, crop: Array, start: Array) -> Attempt:
        """One run through the stages, judged."""
        shape, pose, outputs = run(self._stages, crop, start, self.placement.mean)
        verdict = outputs[: len(self._gains)] * self._gains + self._biases
        return Attempt(score(verdict), verdict, start, shape, *pose)

    def _restart(self, crop: Array, best: Attempt, restarts: int) -> tuple[Attempt, int]:
        """The best attempt once it is beyond doubt or the restarts are used up, and how many."""
        attempts = 1
        while attempts <= restarts and DOUBTFUL[0] < best.score < DOUBTFUL[1]:
            start = self.placement.mean * (best.turn * RESTARTS[attempts - 1]) + best.shift
            best = max(best, self.attempt(crop, start), key=lambda attempt: attempt.score)
            attempts += 1
        return best, attempts

    def _trace(self, crop: Array, start: Array) -> list[Array]:
        octaves, shapes = make_octaves(crop), [start]
        for s in range(self._judge):
            shapes.append(advance(self._stages, s, s + 1, octaves, shapes[-1], self.placement.mean))
        return shapes
