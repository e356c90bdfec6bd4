"""One face, followed from its last shape."""

import cmath
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from asmpipe.arrays import Array, Box
from asmpipe.geometry.resample import middle, turned_cut
from asmpipe.geometry.similarity import pose
from asmpipe.methods.base import Fit
from asmpipe.model import Model
from asmpipe.tracking.gathering import SIDE, gather
from asmpipe.tracking.motion import Patch, motion, patch_at
from asmpipe.tracking.smoothing import Smoother

ALIKE = 0.45  # the least correlation with which the pixels' own motion is believed
INERTIA = 0.6  # the share of its speed that a face is expected to keep, beside its latest move
COASTING = 0.95  # the share that a hidden face keeps from frame to frame
LOOK_SIDE, LOOK_MEMORY = 20, 0.85


class Sighting(NamedTuple):
    """What a frame shows of a track. It changes nothing until the track accepts it."""

    fit: Fit
    predicted: Array | None = None  # the last shape, moved as its pixels did
    gathered: Patch | None = None


def points_of(fit: Fit) -> Array:
    return fit.points.view(complex)[:, 0]


class Track:
    """`mean` is the model's mean shape, complex and with a span of 1."""

    def __init__(
        self, number: int, mean: Array, smoothing: bool, grey: Array, box: Box, fit: Fit
    ) -> None:
        self.number, self.missed = number, 0
        self._mean, self._smoothing = mean, smoothing
        self._shape = points_of(fit)
        self._across, self.centre = pose(self._shape, mean)
        # The box keeps its size and place on the face.
        self._box_size = complex(*box[2:]) / abs(self._across)
        self._box_offset = (
            complex(*box[:2]) + complex(box[2] - 1, box[3] - 1) / 2 - self.centre
        ) / self._across
        self._speed, self._spin, self._seen = 0j, 0j, 0
        self._look = self._look_at(grey, self._across, self.centre)
        self.accept(grey, Sighting(fit))

    @property
    def span(self) -> float:
        return abs(self._across)

    @property
    def expected_centre(self) -> complex:
        return self.centre + self._speed

    @property
    def box(self) -> Box:
        size = self._box_size * self.span
        corner = self.centre + self._box_offset * self._across - (size - (1 + 1j)) / 2
        return corner.real, corner.imag, size.real, size.imag

    def follow(self, model: Model, grey: Array) -> Sighting:
        """Fit the face from where its pixels have gone."""
        spin = cmath.exp(self._spin)
        here = patch_at(grey, self.expected_centre, self.span * abs(spin))
        turn, shift, likeness = motion(self._patch, here, spin)
        believed = likeness > ALIKE and not self.missed
        if not believed:
            turn, shift = spin, here.centre - spin * self.centre
        start = self._shape * turn + shift
        earlier = self._gathered if believed else None
        gathered = gather(
            earlier, grey, self.centre * turn + shift, self.span * abs(turn), (turn, shift)
        )
        if gathered is None:
            fit = model.fit(grey, self.box, start=start[:, None].view(float))
        else:
            fit = _fit_gathered(model, gathered, start)
        return Sighting(fit, start if believed else None, gathered)

    def accept(self, grey: Array, sighting: Sighting) -> None:
        fit, predicted, self._gathered = sighting
        assert fit.expected_errors is not None
        shape = points_of(fit)
        if predicted is None:
            self._smoother = Smoother(shape, self.span, fit.expected_errors)
        elif self._smoothing:
            shape = self._smoother.update(predicted, shape, self.span, fit.expected_errors)
        across, centre = pose(shape, self._mean)
        if not self.missed:
            kept = INERTIA if self._seen > 1 else 0
            self._speed += (1 - kept) * (centre - self.centre - self._speed)
            self._spin += (1 - kept) * (cmath.log(across / self._across) - self._spin)
        self._shape, self._across, self.centre = shape, across, centre
        self._patch = patch_at(grey, centre, self.span)
        self.fit, self.missed, self._seen = (
            replace(fit, points=shape[:, None].view(float).copy()),
            0,
            self._seen + 1,
        )
        if self._seen % 4 == 0 and (fit.score or 0) > 0.9:
            self._look += (1 - LOOK_MEMORY) * (self._look_at(grey, across, centre) - self._look)

    def coast(self) -> None:
        """The face is hidden in this frame, and presumably moves on."""
        self._shape, self.centre = self._shape + self._speed, self.expected_centre
        self._speed, self._spin, self.missed = self._speed * COASTING, 0j, self.missed + 1

    def mismatch(self, grey: Array, fit: Fit) -> float:
        """How unlike this face a fitted one is, in place, size and look. Over 1, it is another."""
        across, centre = pose(points_of(fit), self._mean)
        away = abs(centre - self.expected_centre) / self.span / (1 + 0.04 * self.missed)
        look = self._look_at(grey, across, centre)
        unlike = 1 - cv2.compareHist(look, self._look, cv2.HISTCMP_CORREL)
        return 0.6 * away + abs(cmath.log(across / self._across).real) + 0.7 * unlike

    def _look_at(self, grey: Array, across: complex, centre: complex) -> Array:
        """The upright face, small and with the light's slow changes taken out."""
        face = turned_cut(grey, centre, across / LOOK_SIDE, LOOK_SIDE) + 0.5
        return np.log(face / cv2.blur(face, (7, 7)))


def _fit_gathered(model: Model, gathered: Patch, start: Array) -> Fit:
    pixels, centre, step = gathered
    # Brightened, so that rounding keeps the fractions of a grey level that averaging won.
    gain = min(max(30 / (float(pixels.mean()) + 0.01), 1), 4)
    inside = (start - centre) / step + middle(SIDE)
    fit = model.fit(
        cv2.convertScaleAbs(pixels, alpha=gain),
        (0, 0, SIDE, SIDE),
        start=inside[:, None].view(float),
    )
    assert fit.expected_errors is not None
    points = (points_of(fit) - middle(SIDE)) * step + centre
    return replace(
        fit, points=points[:, None].view(float), expected_errors=fit.expected_errors * step
    )
