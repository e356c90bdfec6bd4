"""Smaller copies of an image, made quickly and without aliasing."""

import math
from collections.abc import Callable

import cv2

from asmpipe.arrays import Array


def by_area(image: Array) -> Array:
    """Each pixel is the mean of four, so the image's top left corner stays in place."""
    height, width = image.shape[0] // 2, image.shape[1] // 2
    even = image[: 2 * height, : 2 * width]
    return cv2.resize(even, (width, height), interpolation=cv2.INTER_AREA)


def by_gaussian(image: Array) -> Array:
    """The papers' pyramid, in which the first pixel's centre stays in place."""
    return cv2.pyrDown(image, borderType=cv2.BORDER_REPLICATE)


class Octaves:
    """An image and its halvings, each made when first needed."""

    def __init__(self, grey: Array, halve: Callable[[Array], Array] = by_area) -> None:
        self.shorter_side: int = min(grey.shape)
        self._halvings, self._halve = [grey], halve

    def octave_for(self, step: float) -> int:
        """That of the smallest halving with at most `step` image pixels to one."""
        return int(math.log2(min(step, self.shorter_side))) if step > 1 else 0

    def halving(self, octave: int) -> Array:
        while len(self._halvings) <= octave:
            self._halvings.append(self._halve(self._halvings[-1]))
        return self._halvings[octave]

    def shrunk(self, step: float, margin: int = 0) -> Array:
        """The image with `step` of its pixels to one, and its edge repeated `margin` times."""
        octave = self.octave_for(step)
        small = cv2.resize(self.halving(octave), None, fx=2**octave / step, fy=2**octave / step)
        return cv2.copyMakeBorder(small, margin, margin, margin, margin, cv2.BORDER_REPLICATE)
