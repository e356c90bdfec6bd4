"""Smaller copies of an image, made quickly and without aliasing."""

import math

import cv2

from asmpipe.arrays import Array


class Octaves:
    """An image and its halvings, each made when first needed."""

    def __init__(self, grey: Array) -> None:
        self._halvings = [grey]

    def shrunk(self, step: float) -> Array:
        """The image with `step` of its pixels to one, its top left corner staying in place."""
        # Far enough for the shorter side to keep one pixel, and no further.
        octave = int(math.log2(max(min(step, *self._halvings[0].shape), 1)))
        while len(self._halvings) <= octave:
            last = self._halvings[-1]
            height, width = last.shape[0] // 2, last.shape[1] // 2
            even = last[: 2 * height, : 2 * width]
            self._halvings.append(cv2.resize(even, (width, height), interpolation=cv2.INTER_AREA))
        scale = 2**octave / step
        return cv2.resize(self._halvings[octave], None, fx=scale, fy=scale)
