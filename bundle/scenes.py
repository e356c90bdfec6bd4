"""Random views of photos with boxed faces, for the detector's two networks."""

import cmath
import math
from collections.abc import Sequence

import numpy as np

from asmpipe.arrays import Array
from asmpipe.augment.hardship import Hardship
from asmpipe.augment.warps import random_view
from asmpipe.geometry.pyramid import Octaves
from bundle.sets import Photo

# Photos of the wild bring troubles of their own, so fewer are added than for landmarks.
HARDSHIP = Hardship(occluders=0.22, shadows=0.17, poor_camera=0.3, border=0.0)
LANDMARK_SHARE = 0.2  # of the faces drawn, those from the sets with landmarks


class Scenes:
    def __init__(self, photos: Sequence[Photo], least_height: float) -> None:
        self.photos = photos
        self._octaves = [Octaves(photo.grey) for photo in photos]
        self._faces, shares = [], []
        for index, photo in enumerate(photos):
            heights = np.abs(photo.poses[:, 1])
            rows = np.flatnonzero(photo.valid & (heights >= least_height))
            self._faces += [(index, row) for row in rows.tolist()]
            # A crowd's faces are much alike, and a small face shows little.
            worth = np.minimum(heights[rows] / 40, 1) ** 1.5 * (1 + photo.hard[rows])
            shares += (worth / max(len(rows), 1) ** 0.25).tolist()
        weights = np.array(shares)
        complete = np.array([photos[index].complete for index, _ in self._faces])
        weights[complete] *= (1 - LANDMARK_SHARE) / weights[complete].sum()
        weights[~complete] *= LANDMARK_SHARE / weights[~complete].sum()
        self._cumulative = np.cumsum(weights)

    def face(self, random: np.random.Generator) -> tuple[int, int]:
        """A photo's index, and the row of one of its faces."""
        return self._faces[np.searchsorted(self._cumulative[:-1], random.random())]

    def view(
        self, index: int, centre: complex, step: complex, side: int, random: np.random.Generator
    ) -> tuple[Array, Array]:
        return random_view(
            self._octaves[index], self.photos[index].poses, centre, step, side, random
        )


def turn(size: float, degrees: float) -> complex:
    return cmath.rect(size, math.radians(degrees))
