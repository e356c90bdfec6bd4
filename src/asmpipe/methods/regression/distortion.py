"""Random changes of a training face's framing and of its shape."""

import cmath
import math

import cv2
import numpy as np

from asmpipe.arrays import Array
from asmpipe.methods.regression.crop import MIDDLE, SIDE, SPAN
from asmpipe.shapes.pca import ShapeModel
from asmpipe.shapes.procrustes import as_complex

SOURCE_SIDE = 240
SOURCE_ZOOM = 1.25  # a source is finer than a crop, so that warping it blurs little

# Standard deviations, beyond what the training boxes already vary by.
SHIFT = 0.068  # spans
ZOOM = 0.09
ROLL = 0.13  # radians
STRETCH = 0.04

BEND = 0.4  # of the shape modes' own deviations. Sets of more than FEW faces need less
FEW = 120
REACH = 0.25  # in spans: how far around a landmark the image follows it
CELLS = 24

_PIXELS = (np.arange(SIDE) + 1j * np.arange(SIDE)[:, None]).astype(np.complex64)


def bend_fields(mean: Array, shape_model: ShapeModel, faces: int) -> Array:
    """(modes, CELLS × CELLS × 2): each mode's move of the landmarks, spread over the crop."""

    def nearness(points: Array) -> Array:
        return np.exp(-0.5 * np.abs((points[:, None] - mean) / REACH) ** 2)

    ticks = ((np.arange(CELLS) + 0.5) / CELLS - 0.5) * SIDE / SPAN
    strength = BEND * min(math.sqrt(FEW / faces), 1) * SPAN * np.sqrt(np.mean(np.abs(mean) ** 2))
    moves = as_complex(shape_model.modes).T * shape_model.deviations * strength
    pulls = np.linalg.solve(nearness(mean) + 0.1 * np.eye(len(mean)), moves)
    fields = nearness((ticks + 1j * ticks[:, None]).ravel()) @ pulls
    return fields.T.astype(np.complex64, order="C").view(np.float32)


def distort(
    image: Array,
    shape: Array,
    mirror: Array | None,
    bends: Array,
    spread: float,
    random: np.random.Generator,
) -> tuple[Array, Array]:
    """A crop and its shape, from a source `image` and `shape`, both centred on the face.

    `shape` is in pixels of a crop. `spread` scales how far off the framing is.
    """
    x, y, zoom, roll, wide, skew = random.standard_normal(6).tolist()
    # A point z of the face goes to turn·z + flip·z̄ + shift: any affine map.
    turn = cmath.rect(math.exp(ZOOM * spread * zoom), ROLL * spread * roll)
    flip = turn * STRETCH * complex(wide, 0.5 * skew)
    shift = MIDDLE + SHIFT * spread * SPAN * complex(x, y)
    if mirror is not None and random.random() < 0.5:
        turn, flip, shape = -flip, -turn, shape[mirror]
    coarse = (random.standard_normal(len(bends), np.float32) @ bends).reshape(CELLS, CELLS, 2)
    bend = cv2.resize(coarse, (SIDE, SIDE)).view(np.complex64)[..., 0]

    # Pixel p shows the place p + bend[p], so a landmark's pixel is a fixed point.
    shape = unbent = turn * shape + flip * shape.conj() + shift
    for _ in range(3):
        nearest = np.fmin(np.fmax(shape.view(float) + 0.5, 0), SIDE - 1).astype(int)
        shape = unbent - bend[nearest[1::2], nearest[::2]]
    places = _PIXELS + bend - shift
    gain = SOURCE_ZOOM / (abs(turn) ** 2 - abs(flip) ** 2)
    places = places * (turn.conjugate() * gain) - places.conj() * (flip * gain)
    places += (SOURCE_SIDE - 1) * (0.5 + 0.5j)
    lookup = places.view(np.float32).reshape(SIDE, SIDE, 2)
    crop = cv2.remap(image, lookup, np.empty(0), cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return crop.astype(np.float32), shape
