"""What a method sees of a face: a box, and the images around it. Never the true landmarks."""

from importlib import import_module
from typing import Protocol

from asmpipe.arrays import Array, Box
from asmpipe.features.face_crop import Pyramid

PYRAMID = "pyramid"


class View(Protocol):
    box: Box
    roll: float = 0.0  # of the face in its box: radians, clockwise
    start: Array | None = None  # an (n, 2) shape in the image, to fit from instead of the mean one

    def grey(self) -> Array:
        """The whole image, (h, w) uint8. It may be decoded anew at each call."""

    def feature(self, name: str, level: int) -> Array:
        """One level of the face crop: `pyramid`, or the name of a module in this package."""


def compute_feature(name: str, pyramid_level: Array) -> Array:
    if name == PYRAMID:
        return pyramid_level
    return import_module(f"asmpipe.features.{name}").compute(pyramid_level)


class ImageView(View):
    """A view that computes its features from a decoded image."""

    def __init__(
        self, grey: Array, box: Box, roll: float = 0.0, start: Array | None = None
    ) -> None:
        self.box, self.roll, self.start = box, roll, start
        self._grey = grey
        self._pyramid: Pyramid | None = None
        self._levels: dict[int, Array] = {}

    def grey(self) -> Array:
        return self._grey

    def feature(self, name: str, level: int) -> Array:
        self._pyramid = self._pyramid or Pyramid(self._grey, self.box)
        if level not in self._levels:
            self._levels[level] = self._pyramid.level(level)
        return compute_feature(name, self._levels[level])
