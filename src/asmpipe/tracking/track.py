"""One face, followed from its last shape."""

import cmath
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from asmpipe.arrays import Array, Box
from asmpipe.geometry.boxes import box_centre
from asmpipe.geometry.resample import turned_cut
from asmpipe.geometry.similarity import pose
from asmpipe.methods.base import Fit
from asmpipe.model import Model
from asmpipe.tracking.gathering import gather
from asmpipe.tracking.motion import Patch, motion, patch_at
from asmpipe.tracking.refitting import Anchor, Fitter, points_of, refit
from asmpipe.tracking.smoothing import Smoother

ALIKE = 0.45  # the least correlation with which the pixels' own motion is believed
INERTIA = 0.6  # the share of its speed that a face is expected to keep, beside its latest move
COASTING = 0.95  # the share that a hidden face keeps from frame to frame
LOOK_SIDE, LOOK_EVERY, LOOK_MEMORY = 20, 6, 0.8  # of the small picture that tells faces apart


class Sighting(NamedTuple):
    """What a frame shows of a track. It changes nothing until the track accepts it."""

    fit: Fit
    predicted: Array | None = None  # the last shape, moved as its pixels did
    gathered: Patch | None = None
    anchor: Anchor | None = None
    patch: Patch | None = None  # of this frame, if it was cut close enough around the face


class Track:
    """`mean` is the model's mean shape, complex and with a span of 1."""

    def __init__(
        self, number: int, mean: Array, smoothing: bool, grey: Array, box: Box, fit: Fit
    ) -> None:
        self.number, self.missed = number, 0
        self._mean, self._smoothing = mean, smoothing
        self._shape = points_of(fit)
        self._across, self.centre = pose(self._shape, mean)
        # The box keeps its size and its place on the face.
        self._box_size = complex(*box[2:]) / self.span
        self._box_offset = (box_centre(box) - self.centre) / self._across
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
        return self._box_at(self._across, self.centre)

    def follow(self, model: Model, grey: Array) -> Sighting:
        """Fit the face from where its pixels have gone."""
        spin = cmath.exp(self._spin)
        here = patch_at(grey, self.expected_centre, self.span * abs(spin))
        turn, shift, likeness = motion(self._patch, here, spin)
        believed = likeness > ALIKE and not self.missed
        if not believed:
            turn, shift = spin, here.centre - spin * self.centre
        last = self._last if believed else Sighting(self.fit)
        across, centre = self._across * turn, self.centre * turn + shift
        gathered = gather(last.gathered, grey, centre, abs(across), (turn, shift))
        fitter = Fitter(model, grey, gathered, self._box_at(across, centre), across)
        predicted = self._shape * turn + shift
        fit, anchor = refit(fitter, predicted, last.anchor and last.anchor.moved(turn, shift))
        patch = here if believed and abs(centre - here.centre) < 0.04 * self.span else None
        return Sighting(fit, predicted if believed else None, gathered, anchor, patch)

    def accept(self, grey: Array, sighting: Sighting) -> None:
        fit, predicted, self._last = sighting.fit, sighting.predicted, sighting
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
        self._patch = sighting.patch or patch_at(grey, centre, self.span)
        self.fit = replace(fit, points=shape[:, None].view(float).copy())
        self.missed, self._seen = 0, self._seen + 1
        if self._seen % LOOK_EVERY == 0 and (fit.score or 0) > 0.9:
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

    def _box_at(self, across: complex, centre: complex) -> Box:
        size = self._box_size * abs(across)
        corner = centre + self._box_offset * across - (size - (1 + 1j)) / 2
        return corner.real, corner.imag, size.real, size.imag

    def _look_at(self, grey: Array, across: complex, centre: complex) -> Array:
        """The upright face, small and with the light's slow changes taken out."""
        face = turned_cut(grey, centre, across / LOOK_SIDE, LOOK_SIDE) + 0.5
        return np.log(face / cv2.blur(face, (7, 7)))
