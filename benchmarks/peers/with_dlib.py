"""dlib's HOG detector and shape predictor, pretrained and retrained."""

import time
from pathlib import Path
from typing import Any

import dlib
import numpy as np

from benchmarks.timing import timed

Array = Any
predictors = {}
detector = dlib.get_frontal_face_detector()


def _rectangle(box: Array) -> dlib.rectangle:
    x, y, width, height = box
    return dlib.rectangle(round(x), round(y), round(x + width - 1), round(y + height - 1))


def _points(shape: dlib.full_object_detection) -> Array:
    return np.array([(point.x, point.y) for point in shape.parts()], float)


def load(name: str, path: str) -> float:
    """Returns the model's size in MB."""
    predictors[name] = dlib.shape_predictor(path)
    return Path(path).stat().st_size / 1e6


def train(path: str, images: list[Array], boxes: Array, shapes: Array, settings: dict) -> float:
    """Returns the CPU seconds."""
    options = dlib.shape_predictor_training_options()
    for name, value in settings.items():
        setattr(options, name, value)
    objects = [
        [dlib.full_object_detection(_rectangle(box), [dlib.point(*map(round, p)) for p in shape])]
        for box, shape in zip(boxes, shapes, strict=True)
    ]
    began = time.process_time()
    trained = dlib.train_shape_predictor(images, objects, options)
    seconds = time.process_time() - began
    trained.save(path)
    return seconds


def fit(name: str, images: list[Array], boxes: Array) -> tuple[list[Array], float]:
    items = [(image, _rectangle(box)) for image, box in zip(images, boxes, strict=True)]
    shapes, ms = timed(predictors[name], items)
    return list(map(_points, shapes)), ms


def detect(images: list[Array]) -> list[Array]:
    found = [[(r.left(), r.top(), r.width(), r.height()) for r in detector(i)] for i in images]
    return [np.reshape(boxes, (-1, 4)).astype(float) for boxes in found]


def locate(images: list[Array], upsampling: int) -> tuple[list[list[Array]], float]:
    """With no upsampling, its smallest face is 80 px."""

    def one(image: Array) -> list[dlib.full_object_detection]:
        return [predictors["pretrained"](image, box) for box in detector(image, upsampling)]

    found, ms = timed(one, [(image,) for image in images], passes=1)
    return [list(map(_points, shapes)) for shapes in found], ms
