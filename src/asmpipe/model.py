"""A trained model: load it, save it, and locate landmarks with it."""

import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property, partial
from importlib import import_module
from numbers import Integral, Real
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

import numpy as np

from asmpipe.arrays import Array, Box, as_complex
from asmpipe.detect.detectors import Detections, search
from asmpipe.errors import InputError
from asmpipe.features.view import ImageView
from asmpipe.geometry.boxes import checked_box
from asmpipe.io.images import Picture, as_grey
from asmpipe.located import Anatomy, LocatedFace
from asmpipe.methods.base import Fit, Method, Predictor, Weights, make_method, make_search
from asmpipe.methods.upright import UPRIGHT, fit_upright
from asmpipe.model_file import NewerFormatError, read_model_file, write_model_file
from asmpipe.selection import select_faces
from asmpipe.shapes.head import WEIGHT_NAME
from asmpipe.shapes.pca import ShapeModel
from asmpipe.shapes.schemes import Scheme
from asmpipe.startup import keep_freed_memory

if TYPE_CHECKING:
    from asmpipe.tracking.tracker import Tracker

BUNDLED_MODEL = Path(__file__).parent / "bundled" / "cascade.h5"

keep_freed_memory()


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

    @cached_property
    def anatomy(self) -> Anatomy:
        return Anatomy(
            self.scheme, as_complex(self.shape_model.mean), self.weights.get(WEIGHT_NAME)
        )

    @property
    def takes_whole_image(self) -> bool:
        """Whether it learned with the image as the box: its run had no boxes, and detected none."""
        return not self.detector and self.about.get("training", {}).get("start") == "detected"

    @property
    def shape_model(self) -> ShapeModel:
        return ShapeModel.from_arrays(self.weights)

    def fit(
        self,
        grey: Array,
        box: Box,
        trace: bool = False,
        *,
        roll: float = 0.0,
        start: Array | None = None,
    ) -> Fit:
        """Fit one face, from an (h, w) uint8 image and its box.

        `roll` is the face's, in radians clockwise. The fit begins at the (n, 2) shape `start`, if
        there is one, instead of the mean shape.
        """
        if start is not None:
            start = np.asarray(start, float)
            if start.shape != (self.scheme.size, 2) or not (
                0 < np.ptp(start[:, 0]) + np.ptp(start[:, 1]) < np.inf
            ):
                raise InputError(f"a start shape must be {self.scheme.size} finite points")
        elif abs(roll) > UPRIGHT and not self.method.follows_roll:
            return fit_upright(partial(self.fit, trace=trace), grey, box, roll)
        return self.predictor.fit(ImageView(grey, box, roll, start), self._searches, trace)[0]

    def locate(
        self,
        image: Picture,
        boxes: Iterable[Box] | None = None,
        *,
        detector: str | None = None,
        min_face: float | None = None,
        max_faces: int | None = None,
        min_score: float = 0.0,
    ) -> list[LocatedFace]:
        """The faces in an image file, a PIL image, or a grey, RGB or RGBA array, the surest first.

        With `boxes` of (x, y, width, height) there is no detection, and each gives one face, in
        order. `min_face` is in pixels: by default the one that the model's run had, and else the
        detector's own. `max_faces` takes large faces first, and stops searching when it has so
        many. A face that scores under `min_score` is left out.
        """
        self.check_limits(max_faces, min_score)
        grey = as_grey(image)
        if boxes is None and not detector and self.takes_whole_image:
            boxes = [(0, 0, grey.shape[1], grey.shape[0])]
        if boxes is None:
            smallest = self.min_face if min_face is None else min_face
            steps = search(grey, self.choose_detector(detector), smallest)
            fitted = self.select(grey, steps, max_faces, min_score)
        elif isinstance(boxes, Iterable):
            fitted = [(box, self.fit(grey, box)) for box in map(checked_box, boxes)]
            fitted = [pair for pair in fitted if (pair[1].score or 0) >= min_score][:max_faces]
        else:
            raise InputError(f"boxes is a list of (x, y, width, height), not {boxes!r}")
        return [self.face(box, fit) for box, fit in fitted]

    def tracker(
        self,
        max_faces: int | None = None,
        *,
        smoothing: bool = True,
        detector: str | None = None,
        min_face: float | None = None,
    ) -> "Tracker":
        """A new tracker, for the frames of one video. The arguments are as for `locate`."""
        # By name, or each job of the workflow would count the tracker among its sources.
        tracker_class = import_module("asmpipe.tracking.tracker").Tracker
        return tracker_class(self, max_faces, smoothing, detector, min_face)

    def face(self, box: Box, fit: Fit, track: int | None = None) -> LocatedFace:
        return LocatedFace(fit.points, box, fit.score, fit.expected_errors, self.anatomy, track)

    def check_limits(self, max_faces: int | None, min_score: float) -> None:
        if max_faces is not None and not (isinstance(max_faces, Integral) and max_faces >= 1):
            raise InputError(f"the most faces must be a whole number from 1, not {max_faces!r}")
        if not (isinstance(min_score, Real) and 0 <= min_score <= 1):
            raise InputError(f"the least score must be from 0 to 1, not {min_score!r}")
        if min_score and not self.method.has_confidence:
            raise InputError(f"{self.name} gives no scores, so it takes no least score")

    def choose_detector(self, detector: str | None) -> str:
        if chosen := detector or self.detector:
            return chosen
        raise InputError("this model needs boxes: no detector found its training objects")

    def select(
        self,
        grey: Array,
        steps: Iterable[Detections],
        max_faces: int | None = None,
        min_score: float = 0.0,
    ) -> list[tuple[Box, Fit]]:
        """The detections that are faces: by the fit's confidence, or else by the detector's.

        Of the steps of a search, it takes only those that it needs.
        """

        def fit(box: Box, roll: float) -> Fit:
            return self.fit(grey, box, roll=roll)

        confident = self.method.has_confidence
        return select_faces(steps, fit, self.reframing, confident, max_faces, min_score)

    def header(self) -> dict[str, Any]:
        """Everything but the weights, as plain JSON values."""
        names = [each.name for each in fields(self) if each.name != "weights"]
        header = {name: getattr(self, name) for name in names} | {"scheme": self.scheme.to_dict()}
        return json.loads(json.dumps(header, default=dict))

    def save(self, path: str | os.PathLike[str]) -> None:
        if not isinstance(path, str | os.PathLike):
            raise InputError(f"a model is saved to a path, not to {path!r}")
        write_model_file(Path(path), self.header(), self.weights)

    def __reduce__(self) -> tuple[Any, ...]:
        """Lets a model be sent to a worker process."""
        return _from_header, (self.header(), dict(self.weights))


def load_model(path: str | os.PathLike[str] | None = None) -> Model:
    """The model in a file that the workflow wrote or, with no path, the bundled one."""
    if not isinstance(path, str | os.PathLike | None):
        raise InputError(f"a model is loaded from a path, not from {path!r}")
    path = BUNDLED_MODEL if path is None else Path(path)
    if not os.path.isfile(path):  # noqa: PTH113 (`Path.is_file` raises for a long name)
        raise InputError(f"{path}: there is no such model file")
    try:
        model = _from_header(*read_model_file(path))
        _ = model.predictor
    except NewerFormatError as error:
        raise InputError(f"{path}: {error}") from error
    except ModuleNotFoundError as error:
        raise InputError(f"{path}: this asmpipe lacks the model's method ({error})") from error
    except (OSError, RuntimeError, AttributeError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path}: not an asmpipe model, or a damaged one ({error})") from error
    return model


def _from_header(header: Mapping[str, Any], weights: Weights) -> Model:
    typed = {"scheme": Scheme.from_dict(header["scheme"]), "reframing": tuple(header["reframing"])}
    values: dict[str, Any] = {**header, **typed}
    return Model(**values, weights=weights)


def _frozen(value: Any) -> Any:
    if isinstance(value, Mapping):
        return MappingProxyType({key: _frozen(item) for key, item in value.items()})
    return tuple(map(_frozen, value)) if isinstance(value, list | tuple) else value
