"""The test sets of hard faces, and the troubles that are put upon easy ones.

These troubles share no code with `asmpipe.augment`, so they are not what training has seen.
"""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from asmpipe.arrays import Array
from asmpipe.io.formats.boxes import read_boxes
from asmpipe.io.formats.pts import read_pts

# The points of WFLW's 98 that are nearest to iBUG's 17 to 67.
WFLW_INNER = np.r_[33:38, 42:47, 51:62, 63:66, 67:70, 71:74, 75:96]
OUTER_CORNERS = 36, 45


class Faces(NamedTuple):
    names: list[str]
    images: list[Array]  # RGB
    boxes: list[Array]
    shapes: Array  # in iBUG's order. WFLW's jaw is NaN

    def errors(self, found: Array) -> Array:
        return np.array(list(map(error, found, self.shapes)))


def error(points: Array, truth: Array) -> float:
    """In per cent of the distance between the outer eye corners."""
    corners = np.linalg.norm(np.subtract(*truth[list(OUTER_CORNERS)]))
    return float(100 * np.nanmean(np.linalg.norm(points - truth, axis=1)) / corners)


def rgb(path: Path) -> Array:
    return np.array(Image.open(path).convert("RGB"))


def read_faces(*folders: Path) -> Faces:
    boxes = {path: found[0] for f in folders for path, found in read_boxes(f / "boxes.csv").items()}
    shapes = np.array([read_pts(path.with_suffix(".pts")) for path in boxes])
    if shapes.shape[1] == 98:
        shapes = np.pad(shapes[:, WFLW_INNER], [(0, 0), (17, 0), (0, 0)], constant_values=np.nan)
    names = [path.name for path in boxes]
    return Faces(names, list(map(rgb, boxes)), list(map(np.array, boxes.values())), shapes)


def troubled(faces: Faces, trouble: str) -> Faces:
    random = np.random.default_rng(0)
    pairs = [
        TROUBLES[trouble](i.copy(), s, random)
        for i, s in zip(faces.images, faces.shapes, strict=True)
    ]
    return faces._replace(
        images=[image for image, _ in pairs], shapes=np.array([s for _, s in pairs])
    )


def _masked(image: Array, shape: Array, random: np.random.Generator) -> tuple[Array, Array]:
    colour = [(15, 15, 15), (150, 195, 225), (240, 240, 240)][random.integers(3)]
    return cv2.fillPoly(image, [shape[[*range(1, 16), 28]].astype(np.int32)], colour), shape


def _in_sunglasses(image: Array, shape: Array, _: np.random.Generator) -> tuple[Array, Array]:
    eyes = shape[36:48].reshape(2, 6, 2).mean(axis=1)
    apart = complex(*(eyes[1] - eyes[0]))
    for eye in eyes:
        lens = tuple(eye), (0.85 * abs(apart), 0.62 * abs(apart)), np.angle(apart, deg=True)
        cv2.ellipse(image, lens, (12, 12, 12), -1)
    return cv2.line(image, *eyes.astype(int), (12, 12, 12), max(int(abs(apart) / 15), 1)), shape


def _rolled(image: Array, shape: Array, random: np.random.Generator) -> tuple[Array, Array]:
    turn = cv2.getRotationMatrix2D(tuple(shape.mean(axis=0)), random.uniform(0, 360), 1)
    return cv2.warpAffine(image, turn, image.shape[1::-1]), shape @ turn[:, :2].T + turn[:, 2]


def _at_night(image: Array, shape: Array, random: np.random.Generator) -> tuple[Array, Array]:
    noisy = image / 5 + random.normal(0, 12, (*image.shape[:2], 1))
    return np.rint(noisy).clip(0, 255).astype(np.uint8), shape


TROUBLES: dict[str, Callable[[Array, Array, np.random.Generator], tuple[Array, Array]]] = {
    "masked": _masked,
    "in sunglasses": _in_sunglasses,
    "rolled to any angle": _rolled,
    "at a fifth of the light, with noise of σ 12": _at_night,
}
