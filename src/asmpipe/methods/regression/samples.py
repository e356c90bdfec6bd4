"""An endless supply of training crops, each as a fit would cut it from some photo and box."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from asmpipe.arrays import Array, as_complex, as_points
from asmpipe.augment.blinking import shut_eyes
from asmpipe.augment.clutter import Surroundings, texture
from asmpipe.augment.hardship import Hardship
from asmpipe.augment.turning import Turning
from asmpipe.augment.warps import Warper, reshaped
from asmpipe.features.view import View
from asmpipe.geometry.resample import cut, middle
from asmpipe.geometry.similarity import pose
from asmpipe.methods.regression.crop import SIDE, SPAN
from asmpipe.methods.regression.placement import Placement
from asmpipe.shapes.eyelids import eye_outlines
from asmpipe.shapes.pca import ShapeModel, complete
from asmpipe.shapes.schemes import Scheme

SOURCE_ZOOM = 1.25  # a source is finer than a crop, so that warping it blurs little
SOURCE_SPANS = 2.1
MOST_PHOTOS = 1500  # kept whole, for their clutter
BEND = 0.4  # of the shape modes' own deviations. Sets of more than FEW faces need less
FEW = 120
MOST_REPEATS = 4.0  # how much more often an unusual shape is drawn than a usual one
SHUT, MOST_SHUT = 0.08, 1000  # the share of crops with an eye warped shut, and of how many faces
PROPOSALS = {"face": 0.3, "astray": 0.16, "inverted": 0.07, "clutter": 0.39, "texture": 0.08}


class Source(NamedTuple):
    """A small square around a face, and the face's shape in it."""

    image: Array
    shape: Array  # NaN where hidden
    pose: tuple[complex, complex]


class Samples:
    """Holds one small image a face, so memory does not depend on the photos' size.

    Crops are `side` pixels wide, with `span` across a typical face. The share `turned` of them
    show a head that was warped to turn further than in its photo.
    """

    def __init__(
        self,
        views: Sequence[View],
        shapes: Array,
        scheme: Scheme,
        placement: Placement,
        shape_model: ShapeModel,
        hardship: Hardship,
        turned: float,
        random: np.random.Generator,
        side: int = SIDE,
        span: float = SPAN,
        bend: float = BEND,
    ) -> None:
        self.scheme, self.placement, self.shape_model = scheme, placement, shape_model
        self._hardship, self._random, self._side, self._span = hardship, random, side, span
        self._mirror = None if scheme.mirror is None else np.array(scheme.mirror)
        bend *= min(max(math.sqrt(FEW / len(views)), 0.4), 1)
        self._warper = Warper(side, span, placement.mean, shape_model, bend)
        source_side = round(SOURCE_SPANS * SOURCE_ZOOM * span)
        self._boxed = (complex(SOURCE_ZOOM * span), middle(source_side))
        self._photos: list[Surroundings] = []
        whole, images = as_complex(complete(shapes)), []
        for row, view in enumerate(views):
            grey, (centre, size) = view.grey(), placement.locate(view.box)
            step = size / (SOURCE_ZOOM * span)
            images.append(np.rint(cut(grey, centre, step, source_side)).astype(np.uint8))
            whole[row] = (whole[row] - centre) / step + middle(source_side)
            if row % math.ceil(len(views) / MOST_PHOTOS) == 0:
                self._photos.append(Surroundings.of(grey, centre, size))

        def source(row: int, image: Array, shape: Array) -> Source:
            visible = np.where(np.isnan(shapes[row, :, 0]), np.nan, shape)
            return Source(image, visible, pose(shape, placement.mean))

        sources = [source(row, image, whole[row]) for row, image in enumerate(images)]
        shares = _rarity(whole, shape_model)
        if turned and self._mirror is not None and scheme.eyes is not None:
            turning = Turning(whole, self._mirror)
            for row, image in enumerate(images):
                shape, nearness = turning.further(row, random)
                sources.append(source(row, reshaped(image, whole[row], shape, nearness), shape))
            # A head that is turned already makes the most lifelike one.
            lifelike = shares * (0.4 + np.abs(turning.turns).clip(0, 1.5))
            shares = np.append(shares * (1 - turned), lifelike * (turned / lifelike.sum()))
        if outlines := eye_outlines(scheme, placement.mean):
            rows = random.permutation(len(images))[:MOST_SHUT].tolist()
            sources += [source(r, *shut_eyes(images[r], whole[r], outlines, random)) for r in rows]
            shares = np.append(shares * (1 - SHUT), np.full(len(rows), SHUT / len(rows)))
        self._sources, self._cumulative = sources, np.cumsum(shares)[:-1]

    def face(self, spread: float = 1.0, upright: bool = False) -> tuple[Array, Array]:
        """A crop of the next face, and its true shape.

        The crop is framed by the face's box or, if `upright`, by its own pose. `spread` scales
        how far off that framing is.
        """
        crop, shape = self._framed(spread, upright)
        return self._spoil(crop, shape), shape

    def proposal(self) -> tuple[Array, Array]:
        """What a generous detector might offer: a face, often badly framed, or else no face.

        The true shape of no face is infinitely far away.
        """
        random, side, has_upright = self._random, self._side, self.scheme.eyes is not None
        kind = random.choice(list(PROPOSALS), p=list(PROPOSALS.values()))
        if kind in ("face", "astray"):
            return self.face(0.4 if kind == "face" else 1.8)
        if kind == "texture":
            crop = texture(side, random)
        elif kind == "inverted" and has_upright:
            # Raised by up to so much that the eyes are back where eyes belong.
            rows = np.minimum(np.arange(side) + random.integers(int(self._span / 2)), side - 1)
            crop = self._framed(1.0, False)[0][::-1][rows]
        else:
            photo = self._photos[random.integers(len(self._photos))]
            crop = photo.clutter(side, self._span, has_upright, random)
        start = self.placement.mean * self._span + middle(side)
        return self._spoil(crop, start), np.full_like(start, np.inf)

    def _framed(self, spread: float, upright: bool) -> tuple[Array, Array]:
        row = np.searchsorted(self._cumulative, self._random.random())
        image, shape, own_pose = self._sources[row]
        framing = own_pose if upright else self._boxed
        return self._warper.crop(image, shape, framing, self._mirror, spread, self._random)

    def _spoil(self, crop: Array, shape: Array) -> Array:
        eyes = np.array([shape[list(eye)].mean() for eye in self.scheme.eyes or ()])
        known = eyes if len(eyes) and np.isfinite(eyes).all() else None
        return self._hardship.spoil(crop, shape[~np.isnan(shape)], known, self._span, self._random)


def _rarity(shapes: Array, shape_model: ShapeModel) -> Array:
    """The share of the crops that each shape gets: more, the further it is along the main modes."""
    mean = as_complex(shape_model.mean)
    turns, shifts = np.array([pose(shape, mean) for shape in shapes]).T[..., None]
    residuals = as_points((shapes - shifts) / turns - mean)
    main = np.einsum("fpx,mpx->fm", residuals, shape_model.modes[:5])
    repeats = np.mean((main / (shape_model.deviations[:5] + 1e-9)) ** 2, axis=1)
    repeats = repeats.clip(1, MOST_REPEATS)
    return repeats / repeats.sum()
