"""Where a box puts the crop, and the start shape in it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from asmpipe.arrays import Array, Box
from asmpipe.methods.regression.crop import MIDDLE, SPAN, box_frame
from asmpipe.shapes.procrustes import as_complex, as_points
from asmpipe.shapes.schemes import Scheme

LEAST_SPAN = 0.8  # of a box: a few close landmarks still need the whole object around them


@dataclass(frozen=True)
class Placement:
    """Shapes are complex. `mean` is centred, and its span, about its longer side, is 1."""

    mean: Array
    offset: complex  # from a box's centre to the shape's, in box sides
    span: float  # in box sides
    unit: float  # in spans, what errors are relative to: the eye distance, or the shape's size

    @classmethod
    def learn(cls, mean: Array, shapes: Array, boxes: Sequence[Box], scheme: Scheme) -> "Placement":
        """From the (n, 2) Procrustes mean, and (N, n, 2) complete shapes with their boxes."""
        centres, sides = map(np.array, zip(*map(box_frame, boxes), strict=True))
        framed = (as_complex(shapes) - centres[:, None]) / sides[:, None]
        size = np.median(np.abs(framed @ as_complex(mean).conj())) / len(mean)
        span = max(size * np.ptp(mean, axis=0).max(), LEAST_SPAN)
        unit = np.linalg.norm(np.subtract(*scheme.eye_centres(mean))) if scheme.eyes else 2.0
        scale = size / span
        return cls(as_complex(mean) * scale, complex(framed.mean()), float(span), unit * scale)

    def arrays(self) -> dict[str, Array]:
        numbers = [self.offset.real, self.offset.imag, self.span, self.unit]
        return {"placement/mean": as_points(self.mean), "placement/frame": np.array(numbers)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> "Placement":
        x, y, span, unit = arrays["placement/frame"].tolist()
        return cls(as_complex(arrays["placement/mean"]), complex(x, y), span, unit)

    def frame(self, box: Box) -> tuple[complex, float]:
        """The image point at the crop's middle, and the image pixels to one of the crop."""
        centre, side = box_frame(box)
        return centre + self.offset * side, self.span * side / SPAN

    @cached_property
    def start(self) -> Array:
        return self.mean * SPAN + MIDDLE
