"""menpofit's ASM, with `igo` features: raw pixels make it unfairly weak. Its points are (y, x)."""

from typing import Any

from menpo.feature import igo
from menpo.image import Image
from menpo.shape import PointCloud
from menpofit.clm import CLM, ActiveShapeModel, GradientDescentCLMFitter

from benchmarks.timing import timed

Array = Any
fitters = []


def train(images: list[Array], shapes: Array) -> None:
    annotated = []
    for grey, shape in zip(images, shapes, strict=True):
        image = Image(grey[None] / 255)
        image.landmarks["truth"] = PointCloud(shape[:, ::-1])
        annotated.append(image.crop_to_landmarks_proportion(0.5))
    model = CLM(annotated, holistic_features=igo, diagonal=200, scales=(0.5, 1))
    fitters.append(
        GradientDescentCLMFitter(model, gd_algorithm_cls=ActiveShapeModel, n_shape=[10, 25])
    )


def fit(images: list[Array], starts: Array) -> tuple[list[Array], float]:
    def one(image: Image, start: Array) -> Array:
        return fitters[-1].fit_from_shape(image, PointCloud(start[:, ::-1])).final_shape.points

    items = [(Image(grey[None] / 255), start) for grey, start in zip(images, starts, strict=True)]
    found, ms = timed(one, items, passes=2)
    return [points[:, ::-1] for points in found], ms
