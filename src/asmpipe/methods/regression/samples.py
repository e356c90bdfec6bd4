"""An endless supply of training crops, each as a fit would cut it from some photo and box."""

from collections.abc import Sequence
from itertools import cycle

import cv2
import numpy as np

from asmpipe.arrays import Array
from asmpipe.features.view import View
from asmpipe.methods.regression.clutter import Photo, texture
from asmpipe.methods.regression.crop import SIDE, SPAN, cut
from asmpipe.methods.regression.distortion import SOURCE_SIDE, SOURCE_ZOOM, bend_fields, distort
from asmpipe.methods.regression.placement import Placement
from asmpipe.methods.regression.shadows import cast_shadows, photograph
from asmpipe.shapes.pca import ShapeModel
from asmpipe.shapes.procrustes import as_complex
from asmpipe.shapes.schemes import Scheme

MOST_PHOTOS = 1500  # kept whole, for their clutter
POOR_CAMERA = 0.25  # the share of the crops with no shadows that are dim, noisy or coarse anyway
AT_BORDER = 0.15  # the share of crops that reach past the photo's border, which may cut the face
PROPOSALS = {"face": 0.26, "astray": 0.14, "inverted": 0.07, "clutter": 0.45, "texture": 0.08}


class Samples:
    """Holds one small image a face, so memory does not depend on the photos' size."""

    def __init__(
        self,
        views: Sequence[View],
        shapes: Array,
        scheme: Scheme,
        placement: Placement,
        shape_model: ShapeModel,
        shadowed: float,
        random: np.random.Generator,
    ) -> None:
        self.scheme, self.placement, self.shape_model = scheme, placement, shape_model
        self._shadowed, self._random = shadowed, random
        self._mirror = None if scheme.mirror is None else np.array(scheme.mirror)
        self._upright = scheme.eyes is not None
        self._bends = bend_fields(placement.mean, shape_model, len(views))
        self._noise = random.standard_normal(8 * SIDE**2, np.float32)
        self._photos: list[Photo] = []
        faces = []
        for row in random.permutation(len(views)).tolist():
            grey, (centre, step) = views[row].grey(), placement.frame(views[row].box)
            source = np.rint(cut(grey, centre, step / SOURCE_ZOOM, SOURCE_SIDE)).astype(np.uint8)
            faces.append((source, (as_complex(shapes[row]) - centre) / step))
            if len(self._photos) < MOST_PHOTOS:
                self._photos.append(Photo.of(grey, centre, step * SPAN))
        self._faces = cycle(faces)

    def face(self, spread: float = 1.0) -> tuple[Array, Array]:
        """A crop of the next face, and its true shape. `spread` scales how far off the box is."""
        crop, shape = self._framed(spread)
        return self._spoil(crop, shape[~np.isnan(shape)]), shape

    def proposal(self) -> tuple[Array, Array]:
        """What a generous detector might offer: a face, often badly framed, or else no face.

        The true shape of no face is infinitely far away.
        """
        kind = self._random.choice(list(PROPOSALS), p=list(PROPOSALS.values()))
        if kind in ("face", "astray"):
            return self.face(0.4 if kind == "face" else 1.8)
        if kind == "texture":
            crop = texture(self._random)
        elif kind == "inverted" and self._upright:
            # Raised by up to so much that the eyes are back where eyes belong.
            rows = np.minimum(np.arange(SIDE) + self._random.integers(SPAN // 2), SIDE - 1)
            crop = self._framed(1.0)[0][::-1][rows]
        else:
            photo = self._photos[self._random.integers(len(self._photos))]
            crop = photo.clutter(self._upright, self._random)
        start = self.placement.start
        return self._spoil(crop, start), np.full_like(start, np.inf)

    def _framed(self, spread: float) -> tuple[Array, Array]:
        source, shape = next(self._faces)
        return distort(source, shape, self._mirror, self._bends, spread, self._random)

    def _spoil(self, crop: Array, shape: Array) -> Array:
        """`crop`, perhaps under shadows around `shape`, through a poor camera, or cut off."""
        random = self._random
        if random.random() < self._shadowed:
            crop = photograph(cast_shadows(crop, shape, random), self._noise, random)
        elif random.random() < POOR_CAMERA:
            crop = photograph(crop * (0.15 * 10 ** random.random()), self._noise, random)
        if random.random() < AT_BORDER:
            top, bottom, left, right = random.integers(int(SIDE - 0.7 * SPAN) // 2, size=4).tolist()
            inside = crop[top : SIDE - bottom, left : SIDE - right]
            crop = cv2.copyMakeBorder(inside, top, bottom, left, right, cv2.BORDER_REPLICATE)
        return crop
