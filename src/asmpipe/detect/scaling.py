"""Smaller copies of an image, made quickly and without aliasing."""

import math

import cv2
import numpy as np

from asmpipe.arrays import Array


class Octaves:
    """An image and its halvings, each made when first needed."""

    def __init__(self, grey: Array) -> None:
        self.shorter_side: int = min(grey.shape)
        self._halvings = [_frozen(grey)]

    def octave_for(self, step: float) -> int:
        """That of the smallest halving with at most `step` image pixels to one."""
        return int(math.log2(min(step, self.shorter_side))) if step > 1 else 0

    def halving(self, octave: int) -> Array:
        while len(self._halvings) <= octave:
            last = self._halvings[-1]
            height, width = last.shape[0] // 2, last.shape[1] // 2
            even = last[: 2 * height, : 2 * width]
            half = cv2.resize(even, (width, height), interpolation=cv2.INTER_AREA)
            self._halvings.append(_frozen(half))
        return self._halvings[octave]

    def shrunk(self, step: float, margin: int = 0) -> Array:
        """The image with `step` of its pixels to one, and its edge repeated `margin` times."""
        octave = self.octave_for(step)
        small = cv2.resize(self.halving(octave), None, fx=2**octave / step, fy=2**octave / step)
        return cv2.copyMakeBorder(small, margin, margin, margin, margin, cv2.BORDER_REPLICATE)


def _frozen(grey: Array) -> Array:
    """A contiguous read-only view: numba would compile again for each other kind of array."""
    view = np.ascontiguousarray(grey).view()
    view.flags.writeable = False
    return view
