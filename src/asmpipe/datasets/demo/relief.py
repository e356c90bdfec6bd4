"""A height map with a colour at each pixel, painted shape by shape and then lit."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import ArrayLike

from asmpipe.arrays import Array

WIDTH, HEIGHT = 720, 576
ORIGIN = np.array([360, 250])  # the pixel of the point (0, 0), between the eyes

Region = tuple[slice, slice]

_STEPS = np.linspace(0, 1, 8, endpoint=False)[:, None] ** np.arange(4)
_CATMULL_ROM = _STEPS @ [[0, 2, 0, 0], [-1, 0, 1, 0], [2, -5, 4, -1], [-1, 3, -3, 1]] / 2


def curve(*pieces: ArrayLike) -> Array:
    """A line through the points of each piece in turn: smooth within one, cornered between."""
    lines = []
    for piece in map(np.asarray, pieces):
        padded = np.vstack([2 * piece[0] - piece[1], piece, 2 * piece[-1] - piece[-2]])
        lines += [_CATMULL_ROM @ padded[i : i + 4] for i in range(len(piece) - 1)] + [piece[-1:]]
    return np.vstack(lines)


def parabola(start: Array, middle: Array, end: Array) -> Array:
    t = np.linspace(-1, 1, 21)[:, None]
    return middle + t * (end - start) / 2 + t**2 * ((start + end) / 2 - middle)


def oval(centre: ArrayLike, half_width: float, half_height: float) -> Array:
    angles = np.linspace(0, 2 * np.pi, 32)
    return np.add(
        centre, np.column_stack([np.cos(angles), np.sin(angles)]) * (half_width, half_height)
    )


class Patch:
    """The pixels inside an outline or, given a `width`, along it, and how fully each is covered."""

    def __init__(self, outline: Array, blur: float = 0.6, width: float = 0) -> None:
        outline = outline + ORIGIN
        margin, extent = 2.5 * blur + width + 5, (WIDTH, HEIGHT)
        left, top = corner = np.clip(outline.min(axis=0) - margin, 0, extent).astype(int)
        right, bottom = np.clip(outline.max(axis=0) + margin + 1, 0, extent).astype(int)
        self.region: Region = np.s_[top:bottom, left:right]
        size = (right - left, bottom - top)
        # Sharp shapes are drawn large, to be true to a fraction of a pixel, and soft ones small.
        zoom = 2 if blur < 2 else 2 / blur
        drawn = np.zeros((round(size[1] * zoom), round(size[0] * zoom)), np.uint8)
        scale = np.divide(drawn.shape[::-1], size)
        sixteenths = [np.rint(16 * ((outline - corner + 0.5) * scale - 0.5)).astype(np.int32)]
        if width:
            cv2.polylines(drawn, sixteenths, False, (255,), max(round(width * zoom), 1), shift=4)
        else:
            cv2.fillPoly(drawn, sixteenths, (255,), shift=4)
        self.cover: Array
        if blur < 2:
            self.cover = cv2.GaussianBlur(cv2.resize(drawn, size), (0, 0), blur) / np.float32(255)
        else:
            self.cover = cv2.resize(cv2.GaussianBlur(drawn / np.float32(255), (0, 0), 2), size)

    def within(self, other: "Patch") -> "Patch":
        whole = np.zeros((HEIGHT, WIDTH), np.float32)
        whole[other.region] = other.cover
        self.cover *= whole[self.region]
        return self


class Relief:
    def __init__(self, backdrop: ArrayLike) -> None:
        self.colour = np.empty((3, HEIGHT, WIDTH), np.float32)
        self.colour.T[:] = backdrop
        self.height = np.zeros((HEIGHT, WIDTH), np.float32)
        self.backdrop = np.ones((HEIGHT, WIDTH), np.float32)  # how much of it still shows

    def paint(self, patch: Patch, colour: ArrayLike, opacity: float | Array = 1.0) -> None:
        cover = patch.cover * np.asarray(opacity, np.float32)
        self.backdrop[patch.region] *= 1 - cover
        for plane, value in zip(self.colour, np.asarray(colour, np.float32), strict=True):
            plane[patch.region] += cover * (value - plane[patch.region])

    def shade(self, patch: Patch, amount: float | Array) -> None:
        self.colour[:, *patch.region] *= 1 - patch.cover * np.asarray(amount, np.float32)

    def swell(self, patch: Patch, amount: float) -> None:
        self.height[patch.region] += patch.cover * np.float32(amount)

    def drape(self, patch: Patch, thickness: float) -> None:
        """Lay a sheet over the patch, which hides the steps beneath it."""
        height = self.height[patch.region]
        height += patch.cover * (
            cv2.blur(cv2.blur(height, (31, 31)), (31, 31)) + thickness - height
        )

    def solid(self, patch: Patch, colour: ArrayLike, base: float, depth: float) -> None:
        """Paint the patch and inflate it like a cushion, from `base` at its edge by `depth`."""
        self.paint(patch, colour)
        coarse = (patch.cover[::4, ::4] > 0.5).astype(np.uint8)
        inset = cv2.distanceTransform(coarse, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
        inset = np.sqrt(np.rint(inset**2))  # OpenCV's last bit varies from call to call
        dome = cv2.GaussianBlur(1 - (1 - inset / inset.max()) ** 2, (0, 0), 2) ** 0.7
        dome = cv2.resize(dome, patch.cover.shape[::-1])
        height = self.height[patch.region]
        height += patch.cover * (float(base) + float(depth) * dome - height)

    def lit(self, lamps: Sequence[tuple[float, float]], ambient: float) -> Array:
        """(h, w, 3) uint8 under lamps of (degrees right of the camera, power), a little raised."""
        height = cv2.GaussianBlur(self.height, (5, 5), 1.2)
        gradient_x = cv2.Sobel(height, -1, 1, 0, ksize=1, scale=0.5)
        gradient_y = cv2.Sobel(height, -1, 0, 1, ksize=1, scale=0.5)
        steepness = np.sqrt(1 + gradient_x**2 + gradient_y**2)
        light = np.full_like(height, ambient)
        for degrees, power in lamps:
            sine, cosine = float(np.sin(np.radians(degrees))), float(np.cos(np.radians(degrees)))
            facing = np.maximum(cosine - sine * gradient_x + 0.25 * gradient_y, 0) / steepness
            light += float(power) * facing * _unshadowed(height, cosine / sine)
        # The backdrop hangs too far behind to catch a shadow.
        light += self.backdrop * (ambient + 0.6 * float(sum(power for _, power in lamps)) - light)
        return cv2.merge([cv2.convertScaleAbs(plane * light) for plane in self.colour])


def _unshadowed(height: Array, rise: float) -> Array:
    """0 to 1: whether a ray that climbs by `rise` for each pixel to the right clears the map."""
    coarse = cv2.resize(height, None, fx=1 / 3, fy=1 / 3, interpolation=cv2.INTER_AREA)
    above_ray = coarse - rise * np.arange(0, WIDTH, 3, dtype=np.float32)
    from_lamp = np.s_[:, ::-1] if rise > 0 else np.s_[:, :]
    horizon = np.maximum.accumulate(above_ray[from_lamp], axis=1)[from_lamp]
    clear = np.maximum(1 - (horizon - above_ray) / 8, 0)
    return cv2.resize(cv2.GaussianBlur(clear, (0, 0), 1.3), (WIDTH, HEIGHT))
