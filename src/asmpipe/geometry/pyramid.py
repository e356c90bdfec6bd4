"""Smaller copies of an image, made quickly and without aliasing."""

import math
from collections.abc import Callable

import cv2
import numpy as np

from asmpipe.arrays import Array, as_points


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

    def square(
        self, corner: complex, across: complex, down: complex, side: int, border: int
    ) -> Array:
        """The image at corner + x·across + y·down, from the halving that suits `down`.

        `border` is one of OpenCV's. The halvings must be `by_area`.
        """
        octave = self.octave_for(abs(down) * 1.25)
        axes = np.array([across, down, corner + (0.5 + 0.5j)]) * 0.5**octave - (0, 0, 0.5 + 0.5j)
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        halving, size = self.halving(octave), (side, side)
        return cv2.warpAffine(halving, as_points(axes).T, size, flags=flags, borderMode=border)

    def shrunk(self, step: float, margin: int = 0) -> Array:
        """The image with `step` of its pixels to one, and its edge repeated `margin` times."""
        octave = self.octave_for(step)
        small = cv2.resize(self.halving(octave), None, fx=2**octave / step, fy=2**octave / step)
        return cv2.copyMakeBorder(small, margin, margin, margin, margin, cv2.BORDER_REPLICATE)
