"""Where a box puts the crop, and the start shape in it."""

import cmath
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from asmpipe.arrays import Array, Box, as_complex, as_points
from asmpipe.geometry.boxes import box_centre, place, usual_placement
from asmpipe.methods.regression.crop import MIDDLE, SPAN
from asmpipe.shapes.schemes import Scheme

LEAST_SPAN = 0.8  # of a box: a few close landmarks still need the whole object around them


@dataclass(frozen=True)
class Placement:
    """Shapes are complex. `mean` is centred, and its span, about its longer side, is 1.

    A box's size is the root of its area, so a tall box and a wide one count alike.
    """

    mean: Array
    offset: complex  # from a box's centre to the shape's, in box sizes
    span: float  # in box sizes
    unit: float  # in spans, what errors are relative to: the eye distance, or the shape's size

    @classmethod
    def learn(cls, mean: Array, shapes: Array, boxes: Sequence[Box], scheme: Scheme) -> "Placement":
        """From the (n, 2) Procrustes mean, and (N, n, 2) complete shapes with their boxes."""
        corners, extents = np.hsplit(np.array(boxes), 2)
        radii = np.abs(as_complex(shapes) @ as_complex(mean).conj()) / len(mean)
        squares = place(shapes.mean(axis=1), radii, (0, 0, 1, 1))
        x, y, size, _ = usual_placement(
            corners + (extents - 1) / 2, extents.prod(axis=1) ** 0.5, squares
        )
        span = max(size * np.ptp(mean, axis=0).max(), LEAST_SPAN)
        unit = np.linalg.norm(np.subtract(*scheme.eye_centres(mean))) if scheme.eyes else 2.0
        scale = size / span
        return cls(as_complex(mean) * scale, complex(x, y), float(span), unit * scale)

    def arrays(self) -> dict[str, Array]:
        numbers = [self.offset.real, self.offset.imag, self.span, self.unit]
        return {"placement/mean": as_points(self.mean), "placement/frame": np.array(numbers)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> "Placement":
        x, y, span, unit = arrays["placement/frame"].tolist()
        return cls(as_complex(arrays["placement/mean"]), complex(x, y), span, unit)

    def locate(self, box: Box, roll: float = 0.0) -> tuple[complex, float]:
        """The centre and the span, in image pixels, of the shape that a box usually holds."""
        size = math.sqrt(box[2] * box[3])
        return box_centre(box) + self.offset * cmath.rect(size, roll), self.span * size

    @cached_property
    def start(self) -> Array:
        return self.turned(1)

    def turned(self, turn: complex) -> Array:
        """The mean shape in the middle of a crop, turned by this unit number."""
        return self.mean * (turn * SPAN) + MIDDLE

    def widened(self, factor: float) -> "Placement":
        """The same shape in the same place, in a crop that is so many times as wide."""
        return Placement(self.mean / factor, self.offset, self.span * factor, self.unit / factor)
