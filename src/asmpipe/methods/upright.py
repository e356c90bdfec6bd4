"""Fitting a rolled face with a method that knows only upright ones."""

import cmath
from collections.abc import Callable
from dataclasses import replace

import cv2
import numpy as np

from asmpipe.arrays import Array, Box, as_complex, as_points
from asmpipe.geometry.boxes import box_centre
from asmpipe.geometry.pyramid import Octaves
from asmpipe.methods.base import Fit

UPRIGHT = 0.3  # radians: a face that is rolled less is fitted as it lies


def fit_upright(fit: Callable[[Array, Box], Fit], grey: Array, box: Box, roll: float) -> Fit:
    """`fit` on a square in which the face stands upright, mapped back to the image."""
    side, turn = 2 * round(max(box[2:])) + 1, cmath.rect(1, roll)
    corner = box_centre(box) - turn * complex(side // 2, side // 2)
    upright = Octaves(grey).square(corner, turn, 1j * turn, side, cv2.BORDER_REPLICATE)
    found = fit(upright, ((side - box[2]) / 2, (side - box[3]) / 2, *box[2:]))
    points, *shapes = as_points(as_complex(np.array([found.points, *found.trace])) * turn + corner)
    return replace(found, points=points, trace=shapes)
