"""menpofit's ASM and AAM. Its points are (y, x)."""

from typing import Any

import numpy as np
from menpo import feature
from menpo.image import Image
from menpo.shape import PointCloud
from menpofit.aam import HolisticAAM, LucasKanadeAAMFitter
from menpofit.clm import CLM, ActiveShapeModel, GradientDescentCLMFitter

from benchmarks.timing import timed

Array = Any
fitters = []


def _annotated(images: list[Array], shapes: Array) -> list[Image]:
    annotated = []
    for grey, shape in zip(images, shapes, strict=True):
        image = Image(grey[None] / 255)
        image.landmarks["truth"] = PointCloud(shape[:, ::-1])
        annotated.append(image.crop_to_landmarks_proportion(0.5))
    return annotated


def train(images: list[Array], shapes: Array) -> None:
    """The ASM, with `igo` features: raw pixels make it unfairly weak."""
    annotated = _annotated(images, shapes)
    model = CLM(annotated, holistic_features=feature.igo, diagonal=200, scales=(0.5, 1))
    fitters.append(
        GradientDescentCLMFitter(model, gd_algorithm_cls=ActiveShapeModel, n_shape=[10, 25])
    )


def fit(images: list[Array], starts: Array) -> tuple[list[Array], float]:
    def one(image: Image, start: Array) -> Array:
        return fitters[-1].fit_from_shape(image, PointCloud(start[:, ::-1])).final_shape.points

    items = [(Image(grey[None] / 255), start) for grey, start in zip(images, starts, strict=True)]
    found, ms = timed(one, items, passes=2)
    return [points[:, ::-1] for points in found], ms


def train_aam(images: list[Array], shapes: Array, set_up: dict[str, Any]) -> None:
    """The holistic AAM, with the default fitter: Wiberg's inverse compositional Lucas-Kanade."""
    model = HolisticAAM(
        _annotated(images, shapes),
        holistic_features=getattr(feature, set_up["features"]),
        diagonal=set_up["diagonal"],
    )
    modes = {"n_shape": list(set_up["n_shape"]), "n_appearance": set_up["n_appearance"]}
    # It refuses a plain int as the sampling.
    fitters[:] = [LucasKanadeAAMFitter(model, sampling=np.int64(set_up["sampling"]), **modes)]


def fit_aam(
    images: list[Array], starts: Array, max_iters: int, passes: int
) -> tuple[list[Array], float]:
    def one(grey: Array, start: Array) -> Array:
        # Left to itself, it would rescale the whole image and compute the features of all of it.
        margin = 0.4 * np.ptp(start, axis=0)
        left, top = corner = np.maximum(start.min(axis=0) - margin, 0).astype(int)
        right, bottom = (start.max(axis=0) + margin).astype(int)
        crop = Image(grey[None, top:bottom, left:right] / 255)
        shape = PointCloud((start - corner)[:, ::-1])
        result = fitters[-1].fit_from_shape(crop, shape, max_iters=max_iters)
        return result.final_shape.points[:, ::-1] + corner

    return timed(one, list(zip(images, starts, strict=True)), passes)
