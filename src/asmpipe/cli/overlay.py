"""A copy of a photo with its landmarks drawn on."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from asmpipe.arrays import Array
from asmpipe.errors import InputError
from asmpipe.located import LocatedFace
from asmpipe.shapes.procrustes import shape_size
from asmpipe.shapes.schemes import Scheme

LINE, POINT = (86, 180, 233), (240, 228, 66)
LONGEST_SIDE = 65_500
SHIFT = 4  # OpenCV draws at sixteenths of a pixel


def write_overlay(pixels: Array, faces: Sequence[LocatedFace], output: Path) -> None:
    if max(pixels.shape) > LONGEST_SIDE:
        raise InputError(f"a JPEG's side cannot be over {LONGEST_SIDE:,} pixels")
    Image.fromarray(drawn(pixels, faces)).save(output, "JPEG", quality=90, subsampling=0)


def drawn(pixels: Array, faces: Sequence[LocatedFace]) -> Array:
    """An RGB copy of uint8 pixels."""
    canvas = cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB) if pixels.ndim == 2 else pixels.copy()
    for face in faces:
        draw_shape(canvas, face.points, face.anatomy.scheme)
    return canvas


def draw_shape(canvas: Array, shape: Array, scheme: Scheme) -> None:
    width = min(max(float(shape_size(shape)) / 70, 0.5), 100)
    points = np.rint(shape * 2**SHIFT).astype(np.int32)
    for contour in scheme.contours:
        line = points[list(contour.points)]
        cv2.polylines(
            canvas, [line], contour.closed, LINE, max(round(width), 1), cv2.LINE_AA, SHIFT
        )
    for point in points.tolist():
        cv2.circle(canvas, point, round(1.4 * width * 2**SHIFT), POINT, -1, cv2.LINE_AA, SHIFT)
