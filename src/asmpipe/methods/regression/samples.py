"""An endless supply of training crops, each as a fit would cut it from some photo and box."""

import cmath
import math
from collections.abc import Sequence

import cv2
import numpy as np

from asmpipe.arrays import Array
from asmpipe.features.view import View
from asmpipe.methods.regression.clutter import Photo, texture
from asmpipe.methods.regression.crop import MIDDLE, SIDE, SPAN, cut
from asmpipe.methods.regression.placement import Placement
from asmpipe.methods.regression.shadows import cast_shadows, photograph
from asmpipe.shapes.procrustes import as_complex
from asmpipe.shapes.schemes import Scheme

KEPT_SIDE = 240
KEPT_ZOOM = 1.25  # finer than a crop, so that warping it blurs little
KEPT_MIDDLE = complex(KEPT_SIDE - 1, KEPT_SIDE - 1) / 2

# Standard deviations, beyond what the training boxes already vary by.
SHIFT = 0.068  # spans
ZOOM = 0.09
ROLL = 0.13  # radians
STRETCH = 0.04

AT_BORDER = 0.15  # the share of crops that reach past the photo's border, which may cut the face
MOST_PHOTOS = 1500


class Samples:
    """Holds one small image a face, so memory does not depend on the photos' size."""

    def __init__(
        self,
        views: Sequence[View],
        shapes: Array,
        scheme: Scheme,
        placement: Placement,
        shadowed: float,
        random: np.random.Generator,
    ) -> None:
        self._mirror = None if scheme.mirror is None else np.array(scheme.mirror)
        self.placement, self._shadowed, self._random = placement, shadowed, random
        self._upright = scheme.eyes is not None
        self._photos: list[Photo] = []
        self._drawn = 0
        self._noise = random.standard_normal(8 * SIDE**2, np.float32)
        self._images = np.empty((len(views), KEPT_SIDE, KEPT_SIDE), np.uint8)
        self._shapes = as_complex(shapes)
        for view, image, shape in zip(views, self._images, self._shapes, strict=True):
            centre, step = placement.frame(view.box)
            grey = view.grey()
            image[:] = np.rint(cut(grey, centre, step / KEPT_ZOOM, KEPT_SIDE))
            shape[:] = (shape - centre) / step
            if len(self._photos) < MOST_PHOTOS:
                self._photos.append(Photo.of(grey, centre, step * SPAN))

    def face(self, spread: float = 1.0) -> tuple[Array, Array]:
        """A crop of a face, and its true shape. `spread` scales how far off the box is."""
        crop, shape = self._framed(spread)
        return self._spoil(crop, shape[~np.isnan(shape)]), shape

    def _framed(self, spread: float) -> tuple[Array, Array]:
        index = self._drawn % len(self._images)
        self._drawn += 1
        x, y, zoom, roll, wide, skew = self._random.standard_normal(6).tolist()
        # A point z of the face goes to turn·z + flip·z̄ + shift: any affine map.
        turn = cmath.rect(math.exp(ZOOM * spread * zoom), ROLL * spread * roll)
        flip = turn * STRETCH * complex(wide, 0.5 * skew)
        shift = MIDDLE + SHIFT * spread * SPAN * complex(x, y)
        shape = self._shapes[index]
        if self._mirror is not None and self._random.random() < 0.5:
            turn, flip, shape = -flip, -turn, shape[self._mirror]
        shape = turn * shape + flip * shape.conj() + shift
        across, down = (turn + flip) / KEPT_ZOOM, 1j * (turn - flip) / KEPT_ZOOM
        origin = shift - across * KEPT_MIDDLE.real - down * KEPT_MIDDLE.imag
        matrix = np.array(
            [[across.real, down.real, origin.real], [across.imag, down.imag, origin.imag]]
        )
        crop = cv2.warpAffine(
            self._images[index], matrix, (SIDE, SIDE), borderMode=cv2.BORDER_REPLICATE
        )
        return crop.astype(np.float32), shape

    def proposal(self) -> tuple[Array, Array]:
        """What a generous detector might offer: a face, often badly framed, or else no face.

        The true shape of no face is infinitely far away.
        """
        chance = self._random.random()
        if chance < 0.4:
            return self.face(0.4 if chance < 0.26 else 1.8)
        if chance < 0.47 and self._upright:
            crop = self._framed(1.5)[0][::-1].copy()
        elif chance < 0.92:
            photo = self._photos[self._random.integers(len(self._photos))]
            crop = photo.clutter(self._upright, self._random)
        else:
            crop = texture(self._random)
        start = self.placement.start
        return self._spoil(crop, start), np.full_like(start, np.inf)

    def _spoil(self, crop: Array, shape: Array) -> Array:
        """`crop`, perhaps under shadows around `shape`, through a poor camera, or cut off."""
        chance, at_border = self._random.random(2)
        if chance < self._shadowed:
            crop = cast_shadows(crop, shape, self._random)
            crop = photograph(crop, self._noise, self._random)
        elif chance > 0.75 + 0.25 * self._shadowed:
            crop = photograph(crop * 0.15 * 10 ** self._random.random(), self._noise, self._random)
        if at_border < AT_BORDER:
            margins = self._random.uniform(0, (SIDE - 0.7 * SPAN) / 2, 4).astype(int).tolist()
            top, bottom, left, right = margins
            inside = crop[top : SIDE - bottom, left : SIDE - right]
            crop = cv2.copyMakeBorder(inside, top, bottom, left, right, cv2.BORDER_REPLICATE)
        return crop
