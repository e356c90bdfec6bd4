"""Smaller copies of an image, made quickly and without aliasing."""

import math

import cv2

from asmpipe.arrays import Array
from asmpipe.jit import read_only


class Octaves:
    """An image and its halvings, each made when first needed."""

    def __init__(self, grey: Array) -> None:
        self.shorter_side: int = min(grey.shape)
        self._halvings = [read_only(grey)]

    def octave_for(self, step: float) -> int:
        """That of the smallest halving with at most `step` image pixels to one."""
        return int(math.log2(min(step, self.shorter_side))) if step > 1 else 0

    def halving(self, octave: int) -> Array:
        while len(self._halvings) <= octave:
            last = self._halvings[-1]
            height, width = last.shape[0] // 2, last.shape[1] // 2
            even = last[: 2 * height, : 2 * width]
            half = cv2.resize(even, (width, height), interpolation=cv2.INTER_AREA)
            self._halvings.append(read_only(half))
        return self._halvings[octave]

    def shrunk(self, step: float, margin: int = 0) -> Array:
        """The image with `step` of its pixels to one, and its edge repeated `margin` times."""
        octave = self.octave_for(step)
        small = cv2.resize(self.halving(octave), None, fx=2**octave / step, fy=2**octave / step)
        return cv2.copyMakeBorder(small, margin, margin, margin, margin, cv2.BORDER_REPLICATE)
