"""What every cascade does around its stages: cut the crop, restart a doubtful fit, map it back."""

import cmath
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from asmpipe.arrays import Array, as_complex
from asmpipe.features.view import View
from asmpipe.geometry.resample import cut
from asmpipe.geometry.similarity import pose
from asmpipe.methods.base import Fit, Weights
from asmpipe.methods.regression.confidence import TYPICAL_ERROR, score
from asmpipe.methods.regression.crop import MIDDLE, SIDE, SPAN
from asmpipe.methods.regression.kernels import PackedOctaves, make_octaves
from asmpipe.methods.regression.placement import Placement

DOUBTFUL = (0.05, 0.9)  # scores that earn a restart: lower is no face, and higher is good enough
RESTARTS = (1, cmath.rect(1, 0.4), cmath.rect(1, -0.4), 0.8)  # turns of the best pose so far


class Attempt(NamedTuple):
    score: float
    verdict: Array
    evidence: Array
    first_stage: int
    start: Array  # of that stage
    shape: Array
    turn: complex
    shift: complex
    parent: "Attempt | None" = None  # in a tuned cascade, that of the model it started from


class Crop(NamedTuple):
    octaves: PackedOctaves
    centre: complex  # in the image
    step: float  # image pixels to one of the crop's

    @classmethod
    def of(cls, view: View, centre: complex, span: float) -> "Crop":
        return cls(make_octaves(cut(view.grey(), centre, span / SPAN, SIDE)), centre, span / SPAN)

    def in_image(self, shape: Array) -> Array:
        points = shape * self.step + (self.centre - MIDDLE * self.step)
        return points.view(np.float64).reshape(-1, 2)


class CropPredictor(ABC):
    stage_count: int  # of a whole attempt, without the judge

    def __init__(self, weights: Weights) -> None:
        self.placement, self._calibration = Placement.from_arrays(weights), weights["calibration"]

    @abstractmethod
    def attempt(self, octaves: PackedOctaves, start: Array) -> Attempt:
        """One judged run from the very beginning."""

    @abstractmethod
    def resume(self, octaves: PackedOctaves, start: Array) -> Attempt:
        """A judged run from a shape that may be nearly right."""

    @abstractmethod
    def trace(self, octaves: PackedOctaves, attempt: Attempt) -> list[Array]:
        """Its start, and the shape after each stage."""

    def fit(self, view: View, searches: Sequence[Any], trace: bool = False) -> list[Fit]:
        crop, first = self.first_attempt(view)

        def finish(restarts: int) -> Fit:
            best, attempts = self._restart(crop.octaves, first, restarts)
            unit = abs(best.turn) * self.placement.unit * crop.step
            errors = np.exp(best.verdict[2:]) * (TYPICAL_ERROR * unit)
            shapes = list(map(crop.in_image, self.trace(crop.octaves, best))) if trace else ()
            stages = attempts * self.stage_count - first.first_stage
            return Fit(crop.in_image(best.shape), stages, best.score, errors, shapes)

        return [finish(search.restarts) for search in searches]

    def first_attempt(self, view: View) -> tuple[Crop, Attempt]:
        if view.start is None:
            crop = Crop.of(view, *self.placement.locate(view.box, view.roll))
            return crop, self.attempt(crop.octaves, self.placement.turned(cmath.rect(1, view.roll)))
        start = as_complex(view.start)
        across, centre = pose(start, self.placement.mean)
        crop = Crop.of(view, centre, abs(across))
        return crop, self.resume(crop.octaves, (start - centre) / crop.step + MIDDLE)

    def _judged(self, evidence: Array) -> tuple[float, Array, Array]:
        """The first fields of an attempt."""
        rows = min(len(evidence), len(self._calibration))
        verdict = (evidence[:rows] * self._calibration[:rows]).sum(axis=0)
        return score(verdict), verdict, evidence

    def _restart(self, octaves: PackedOctaves, best: Attempt, restarts: int) -> tuple[Attempt, int]:
        """The best attempt once it is beyond doubt or the restarts are used up, and how many."""
        attempts = 1
        while attempts <= restarts and DOUBTFUL[0] < best.score < DOUBTFUL[1]:
            start = self.placement.mean * (best.turn * RESTARTS[attempts - 1]) + best.shift
            best = max(best, self.attempt(octaves, start), key=lambda attempt: attempt.score)
            attempts += 1
        return best, attempts
