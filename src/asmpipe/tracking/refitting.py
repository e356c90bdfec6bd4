"""Fitting a followed face with only the stages that it needs.

A calm face needs only the last stages. Run again and again on their own result, those would
drift. So each frame starts them from an anchor, the last whole fit moved along with the face,
and takes from them only what has changed since.
"""

import cmath
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from asmpipe.arrays import Array, Box
from asmpipe.geometry.boxes import box_centre
from asmpipe.geometry.resample import middle
from asmpipe.methods.base import Fit
from asmpipe.model import Model
from asmpipe.tracking.motion import Patch

CALM = 0.02  # in spans: a face is calm while no landmark has moved further on it
SURE = 0.9  # and while it scores at least this
OLDEST = 12  # frames for which an anchor serves


class Anchor(NamedTuple):
    shape: Array  # of a whole fit
    drift: Array  # how the last stages moved it in that same frame
    age: int = 0

    def moved(self, turn: complex, shift: complex) -> "Anchor":
        return Anchor(self.shape * turn + shift, self.drift * turn, self.age + 1)


class Fitter(NamedTuple):
    """One face in one frame, or in the light gathered up to it."""

    model: Model
    grey: Array
    gathered: Patch | None
    box: Box
    across: complex  # the face's span and roll

    def fit(self, start: Array | None = None) -> Fit:
        """From a complex start shape, or else wholly, from the box."""
        if self.gathered is None:
            return self._fit(self.grey, self.box, start)
        pixels, centre, step = self.gathered
        corner, size = centre - middle(len(pixels)) * step, complex(*self.box[2:]) / step
        place = (box_centre(self.box) - corner) / step - (size - (1 + 1j)) / 2
        # Brightened, so that rounding keeps the fractions of a grey level that averaging won.
        grey = cv2.convertScaleAbs(pixels, alpha=min(max(30 / (cv2.mean(pixels)[0] + 0.01), 1), 4))
        box = place.real, place.imag, size.real, size.imag
        fit = self._fit(grey, box, None if start is None else (start - corner) / step)
        assert fit.expected_errors is not None
        points = (points_of(fit) * step + corner)[:, None].view(float)
        return replace(fit, points=points, expected_errors=fit.expected_errors * step)

    def _fit(self, grey: Array, box: Box, start: Array | None) -> Fit:
        shape = None if start is None else start[:, None].view(float)
        return self.model.fit(grey, box, roll=cmath.phase(self.across), start=shape)


def points_of(fit: Fit) -> Array:
    return fit.points.view(complex)[:, 0]


def refit(fitter: Fitter, predicted: Array, anchor: Anchor | None) -> tuple[Fit, Anchor | None]:
    """The face's fit, and the anchor for the next frame if the face is calm."""

    def calm(fit: Fit, shape: Array, before: Array) -> bool:
        return (fit.score or 0) >= SURE and np.abs(shape - before).max() < CALM * abs(fitter.across)

    if anchor and anchor.age <= OLDEST:
        fit = fitter.fit(anchor.shape)
        shape = points_of(fit) - anchor.drift
        if calm(fit, shape, anchor.shape):
            return replace(fit, points=shape[:, None].view(float)), anchor
    fit = fitter.fit()
    shape = points_of(fit)
    # In the dark, one frame's noise would stay in the anchor, where smoothing cannot reach it.
    if fitter.gathered or not calm(fit, shape, predicted):
        return fit, None
    return fit, Anchor(shape, points_of(fitter.fit(shape)) - shape)
