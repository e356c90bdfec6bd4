"""A trained model: load it, save it, and locate landmarks with it."""

import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path
from types import MappingProxyType
from typing import Any

import numpy as np

from asmpipe.arrays import Array, Box
from asmpipe.detect.detectors import Detections, detect
from asmpipe.errors import InputError
from asmpipe.features.view import ImageView
from asmpipe.geometry.boxes import checked_box, overlap, reframe
from asmpipe.io.hdf5 import read_arrays, write_arrays
from asmpipe.io.images import Picture, as_grey
from asmpipe.methods.base import Fit, Method, Predictor, Weights, make_method, make_search
from asmpipe.shapes.pca import ShapeModel
from asmpipe.shapes.schemes import Scheme

FORMAT = "asmpipe-model"
FORMAT_VERSION = 1
BUNDLED_MODEL = Path(__file__).parent / "bundled" / "cascade.h5"
KEEP_SCORE = 0.5  # the confidence that makes a detector's proposal a face
SAME_FACE = 0.5  # two fits whose points' bounds overlap by more are one face


@dataclass(frozen=True, eq=False)
class LocatedFace:
    points: Array  # (n, 2) floats: x and y, 0-based, in the upright image
    box: Box  # that the fit started from
    score: float | None  # from 0 to 1, or None for a method with no confidence
    expected_errors: Array | None  # (n,) in pixels, likewise


@dataclass(frozen=True, eq=False)
class Model:
    """Immutable, and safe to share between threads."""

    name: str  # the method's or the variant's
    method_name: str
    scheme: Scheme
    settings: Mapping[str, Any]
    search: Mapping[str, Any]
    weights: Weights = field(repr=False)
    detector: str | None  # None where no detector finds these objects
    reframing: tuple[float, ...]  # from the detector's boxes to those it was trained from
    about: Mapping[str, Any]  # its training data and measured errors
    min_face: float | None = None  # that its run detected with

    def __post_init__(self) -> None:
        weights = {name: np.array(array, order="C") for name, array in self.weights.items()}
        for array in weights.values():
            array.flags.writeable = False
        object.__setattr__(self, "weights", MappingProxyType(weights))
        for name in ("settings", "search", "about"):
            object.__setattr__(self, name, _frozen(getattr(self, name)))

    @cached_property
    def method(self) -> Method:
        return make_method(self.method_name, self.settings)

    @cached_property
    def predictor(self) -> Predictor:
        return self.method.predictor(self.weights, self.scheme)

    @cached_property
    def _searches(self) -> tuple[Any]:
        return (make_search(self.method, self.search),)

    @property
    def shape_model(self) -> ShapeModel:
        return ShapeModel.from_arrays(self.weights)

    def fit(self, grey: Array, box: Box, trace: bool = False) -> Fit:
        """Fit one face, from an (h, w) uint8 image and its box."""
        return self.predictor.fit(ImageView(grey, box), self._searches, trace)[0]

    def locate(
        self,
        image: Picture,
        boxes: Iterable[Box] | None = None,
        *,
        detector: str | None = None,
        min_face: float | None = None,
    ) -> list[LocatedFace]:
        """The faces in an image file, a PIL image, or a grey, RGB or RGBA array, the surest first.

        With `boxes` of (x, y, width, height) there is no detection, and each gives one face, in
        order. `min_face` is in pixels: by default the one that the model's run had, and else a
        sixteenth of the image's shorter side.
        """
        grey = as_grey(image)
        if boxes is not None:
            fitted = [(box, self.fit(grey, box)) for box in map(checked_box, boxes)]
        else:
            smallest = self.min_face if min_face is None else min_face
            found = detect(grey, self.choose_detector(detector), smallest)
            fitted = self.fit_detections(grey, found)
        return [LocatedFace(fit.points, box, fit.score, fit.expected_errors) for box, fit in fitted]

    def choose_detector(self, detector: str | None) -> str:
        if chosen := detector or self.detector:
            return chosen
        raise InputError("this model needs boxes: no detector found its training objects")

    def fit_detections(self, grey: Array, detections: Detections) -> list[tuple[Box, Fit]]:
        """The detections that are faces: by the fit's confidence, or else by the detector's."""
        confident = self.method.has_confidence
        proposals = detections.boxes if confident else detections.boxes[detections.certain]
        fitted = [(box, self.fit(grey, box)) for box in reframe(proposals, self.reframing)]
        if confident:
            fitted = [(box, fit) for box, fit in fitted if (fit.score or 0) >= KEEP_SCORE]
            fitted.sort(key=lambda pair: -(pair[1].score or 0))
        return _distinct(fitted)

    def header(self) -> dict[str, Any]:
        """Everything but the weights, as plain JSON values."""
        names = [each.name for each in fields(self) if each.name != "weights"]
        header = {name: getattr(self, name) for name in names} | {"scheme": self.scheme.to_dict()}
        return json.loads(json.dumps(header, default=dict))

    def save(self, path: str | os.PathLike[str]) -> None:
        stamp = {"format": FORMAT, "format_version": FORMAT_VERSION}
        write_arrays(Path(path), stamp | self.header(), self.weights)

    def __reduce__(self) -> tuple[Any, ...]:
        """Lets a model be sent to a worker process."""
        return _from_header, (self.header(), dict(self.weights))


def load_model(path: str | os.PathLike[str] | None = None) -> Model:
    """The model in a file that the workflow wrote or, with no path, the bundled one."""
    path = BUNDLED_MODEL if path is None else Path(path)
    if not path.is_file():
        raise InputError(f"{path}: there is no such model file")
    try:
        header, weights = read_arrays(path)
        if header.pop("format") != FORMAT:
            raise ValueError("it holds something else")
        version = header.pop("format_version")
        if version <= FORMAT_VERSION:
            model = _from_header(header, weights)
            _ = model.predictor
            return model
    except ModuleNotFoundError as error:
        raise InputError(f"{path}: this asmpipe lacks the model's method ({error})") from error
    except (OSError, RuntimeError, AttributeError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path}: not an asmpipe model, or a damaged one ({error})") from error
    raise InputError(
        f"{path}: the model has format version {version}, and this asmpipe reads up to "
        f"{FORMAT_VERSION}. Upgrade asmpipe."
    )


def _from_header(header: Mapping[str, Any], weights: Weights) -> Model:
    typed = {"scheme": Scheme.from_dict(header["scheme"]), "reframing": tuple(header["reframing"])}
    values: dict[str, Any] = {**header, **typed}
    return Model(**values, weights=weights)


def _frozen(value: Any) -> Any:
    if isinstance(value, Mapping):
        return MappingProxyType({key: _frozen(item) for key, item in value.items()})
    return tuple(map(_frozen, value)) if isinstance(value, list | tuple) else value


def _distinct(fitted: list[tuple[Box, Fit]]) -> list[tuple[Box, Fit]]:
    """Of several proposals that came to rest on one face, the first."""
    if len(fitted) < 2:
        return fitted
    bounds = np.array([[*fit.points.min(axis=0), *np.ptp(fit.points, axis=0)] for _, fit in fitted])
    same = overlap(bounds, bounds) > SAME_FACE
    kept: list[int] = []
    for index in range(len(fitted)):
        if not same[index, kept].any():
            kept.append(index)
    return [fitted[index] for index in kept]
