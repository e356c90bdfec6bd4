"""YuNet in OpenCV, and MobileFaceNet's 68 points in OpenVINO, each on one thread."""

from functools import cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import openvino

from benchmarks.timing import timed

Array = Any
CROP = 112
LEAST_HEIGHT = (
    27  # asmpipe passes over smaller faces by default, so they are not fitted here either
)
# MobileFaceNet's best crop: this many times a box, lowered by a share of a given one or of YuNet's.
ENLARGED, GIVEN_DROP, DETECTED_DROP = 1.05, 0.14, 0.15
BIAS = 0.003  # of its points to the right and down, in crops. Measured on LFPW's training set

_loaded: dict[str, Any] = {}


def load(folder: str) -> None:
    cv2.setNumThreads(1)
    options = {"INFERENCE_NUM_THREADS": 1}
    network = openvino.Core().compile_model(Path(folder, "mobilefacenet.xml"), "CPU", options)
    _loaded["landmarks"] = network.create_infer_request()
    _loaded["yunet"] = str(Path(folder, "yunet_n_640_640.onnx"))


def fit(images: list[Array], boxes: list[Array]) -> tuple[list[Array], float]:
    """From RGB images. Turning them to BGR is not timed."""
    return timed(
        _points, [(_bgr(i), box, GIVEN_DROP) for i, box in zip(images, boxes, strict=True)]
    )


def locate(images: list[Array], side: int, least: float) -> tuple[list[list[Any]], float]:
    """Each face's points, box and score, with the photo's longer side shrunk to `side`."""

    # A detector for each size of input, as changing the size would set its network up again.
    @cache
    def detector(width: int, height: int) -> Any:
        return cv2.FaceDetectorYN.create(_loaded["yunet"], "", (width, height), least)

    def one(image: Array) -> list[Any]:
        scale = side / max(image.shape)
        small = cv2.resize(image, None, fx=scale, fy=scale)
        below, beside = (-length % 32 for length in small.shape[:2])
        small = cv2.copyMakeBorder(small, 0, below, 0, beside, cv2.BORDER_CONSTANT)
        found = detector(*small.shape[1::-1]).detect(small)[1]
        return [
            (_points(image, face[:4] / scale, DETECTED_DROP), face[:4] / scale, float(face[-1]))
            for face in (() if found is None else found)
            if face[3] / scale >= LEAST_HEIGHT
        ]

    return timed(one, [(_bgr(image),) for image in images], passes=2)


def _bgr(image: Array) -> Array:
    return image[..., ::-1].copy()


def _points(image: Array, box: Array, drop: float) -> Array:
    x, y, width, height = box
    side = ENLARGED * (width * height) ** 0.5
    corner = np.array([x + width / 2, y + height / 2 + drop * side / ENLARGED]) - side / 2 - 0.5
    to_image = np.column_stack([np.eye(2) * side / CROP, corner + side / CROP / 2])
    crop = cv2.warpAffine(
        image, to_image, (CROP, CROP), flags=cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR
    )
    shares = _loaded["landmarks"].infer([cv2.dnn.blobFromImage(crop, 1 / 255)])
    points = next(v for v in shares.values() if v.size == 136).reshape(68, 2)
    return (points - BIAS) * side + corner
