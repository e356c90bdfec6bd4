"""What a method sees of a face: a box, and the images around it. Never the true landmarks."""

from importlib import import_module
from typing import Any, Protocol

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


class Features:
    """The feature images of one pyramid level.

    A feature's module has `compute`. If it also has `PREPARE`, a function of the level, `compute`
    gets that function's result, which features share.
    """

    def __init__(self, grey: Array) -> None:
        self._inputs: dict[object, Array] = {None: grey}

    def __getitem__(self, name: str) -> Array:
        if name == PYRAMID:
            return self._inputs[None]
        module = import_module(f"asmpipe.features.{name}")
        prepare: Any = getattr(module, "PREPARE", None)
        if prepare not in self._inputs:
            self._inputs[prepare] = prepare(self._inputs[None])
        return module.compute(self._inputs[prepare])


class ImageView(View):
    """A view that computes its features from a decoded image."""

    def __init__(
        self, grey: Array, box: Box, roll: float = 0.0, start: Array | None = None
    ) -> None:
        self.box, self.roll, self.start = box, roll, start
        self._grey = grey
        self._pyramid: Pyramid | None = None
        self._levels: dict[int, Features] = {}

    def grey(self) -> Array:
        return self._grey

    def feature(self, name: str, level: int) -> Array:
        self._pyramid = self._pyramid or Pyramid(self._grey, self.box)
        if level not in self._levels:
            self._levels[level] = Features(self._pyramid.level(level))
        return self._levels[level][name]
