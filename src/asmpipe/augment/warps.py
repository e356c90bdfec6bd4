"""Random changes of a training object's framing and of its shape. Shapes are complex."""

import cmath
import math

import cv2
import numpy as np

from asmpipe.arrays import Array, as_complex, as_points
from asmpipe.geometry.pyramid import Octaves
from asmpipe.geometry.resample import middle
from asmpipe.shapes.pca import ShapeModel

# Standard deviations, beyond what the training boxes already vary by.
SHIFT = 0.068  # spans
ZOOM = 0.09
ROLL = 0.17  # radians
STRETCH = 0.04
VIEW_STRETCH = 0.06
REACH = 0.25  # in spans: how far around a landmark the image follows it
CELLS = 24


class Warper:
    """Makes square crops of `side` pixels, with about `span` pixels across the object.

    `mean` is the mean shape in spans. Each crop is bent along the shape modes, by the share
    `bend` of their own deviations.
    """

    def __init__(
        self, side: int, span: float, mean: Array, shape_model: ShapeModel, bend: float
    ) -> None:
        def nearness(points: Array) -> Array:
            return np.exp(-0.5 * np.abs((points[:, None] - mean) / REACH) ** 2)

        self._side, self._span = side, span
        self._pixels = grid(np.arange(side)).astype(np.complex64)
        strength = bend * span * np.sqrt(np.mean(np.abs(mean) ** 2))
        moves = as_complex(shape_model.modes).T * shape_model.deviations * strength
        pulls = np.linalg.solve(nearness(mean) + 0.1 * np.eye(len(mean)), moves)
        cells = grid(((np.arange(CELLS) + 0.5) / CELLS - 0.5) * side / span).ravel()
        self._bends = (nearness(cells) @ pulls).T.astype(np.complex64, order="C").view(np.float32)

    def crop(
        self,
        image: Array,
        shape: Array,
        framing: tuple[complex, complex],
        mirror: Array | None,
        spread: float,
        random: np.random.Generator,
    ) -> tuple[Array, Array]:
        """A float32 crop of `image`, and where `shape` lies in it.

        `framing` is the vector across the object and its centre, as a fit would expect them.
        `spread` scales how far from that the crop strays.
        """
        side, (across, centre) = self._side, framing
        x, y, zoom, roll, wide, skew = random.standard_normal(6).tolist()
        # A point z of the object goes to turn·z + flip·z̄ + shift: any affine map.
        turn = cmath.rect(self._span * math.exp(ZOOM * spread * zoom), ROLL * spread * roll)
        flip = turn * STRETCH * complex(wide, 0.5 * skew)
        shift = middle(side) + SHIFT * spread * self._span * complex(x, y)
        shape = (shape - centre) / across
        if mirror is not None and random.random() < 0.5:
            turn, flip, shape = -flip, -turn, shape[mirror]
        coarse = random.standard_normal(len(self._bends), np.float32) @ self._bends
        bend = cv2.resize(coarse.reshape(CELLS, CELLS, 2), (side, side)).view(np.complex64)[..., 0]

        # Pixel p shows the place p + bend[p], so a landmark's pixel is a fixed point.
        shape = unbent = turn * shape + flip * shape.conj() + shift
        for _ in range(3):
            nearest = np.fmin(np.fmax(shape.view(float) + 0.5, 0), side - 1).astype(int)
            shape = unbent - bend[nearest[1::2], nearest[::2]]
        places = self._pixels + bend - shift
        gain = across / (abs(turn) ** 2 - abs(flip) ** 2)
        places = places * (turn.conjugate() * gain) - places.conj() * (flip * gain) + centre
        return look_up(image, places).astype(np.float32), shape


def random_view(
    photo: Octaves,
    poses: Array,
    centre: complex,
    step: complex,
    side: int,
    random: np.random.Generator,
) -> tuple[Array, Array]:
    """A float32 square of a photo, stretched and perhaps mirrored, and where `poses` lie in it.

    Its middle shows `centre`, and a pixel along its rows is `step` in the photo.
    """
    wide, mirrored = math.exp(VIEW_STRETCH * random.standard_normal()), random.random() < 0.5
    sign = -1 if mirrored else 1
    across, down = step * (wide * sign), 1j * step
    border = cv2.BORDER_REPLICATE if random.random() < 0.8 else cv2.BORDER_CONSTANT
    image = photo.square(centre - (across + down) * (side - 1) / 2, across, down, side, border)
    poses = (poses - (centre, 0)) / step
    poses[:, 0] = poses[:, 0].real * (sign / wide) + 1j * poses[:, 0].imag + middle(side)
    if mirrored:
        poses[:, 1] = poses[:, 1].conj()
    return image.astype(np.float32), poses


def reshaped(image: Array, shape: Array, new_shape: Array, nearness: Array) -> Array:
    """A square image warped triangle by triangle, so that what lay at `shape` lies at `new_shape`.

    Where triangles come to overlap, those whose points have the greater `nearness` lie on top.
    """
    from scipy.spatial import Delaunay  # slow to import, and fitting does not need it

    side = len(image)
    border = np.delete(grid(np.linspace(-0.2, 1.2, 3) * side).ravel(), 4)
    old, new = np.append(shape, border), np.append(new_shape, border)
    triangles = Delaunay(as_points(old)).simplices
    corners = np.dstack([as_points(new[triangles]), np.ones(triangles.shape)])
    facing = np.linalg.det(corners) > 0.01
    triangles, corners = triangles[facing], corners[facing]
    owners = np.zeros((side, side), np.int32)
    depths = np.append(nearness, np.full(len(border), nearness.min()))[triangles].sum(axis=1)
    for k in np.argsort(depths).tolist():
        cv2.fillConvexPoly(owners, np.rint(corners[k, :, :2] * 16).astype(np.int32), k, shift=4)
    across, down, origin = np.linalg.solve(corners, old[triangles, None])[..., 0].T
    ticks = np.arange(side)
    return look_up(image, across[owners] * ticks + down[owners] * ticks[:, None] + origin[owners])


def grid(ticks: Array) -> Array:
    """The square of complex points with these xs and ys."""
    return ticks + 1j * ticks[:, None]


def look_up(image: Array, places: Array) -> Array:
    """The image at complex `places`, bilinearly. Its edge repeats."""
    lookup = places.astype(np.complex64, copy=False)[..., None].view(np.float32)
    return cv2.remap(image, lookup, np.empty(0), cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
