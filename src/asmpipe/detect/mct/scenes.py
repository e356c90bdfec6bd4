"""The random images that the census-transform detector learns from, with a face and without."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from asmpipe.arrays import Array
from asmpipe.augment.clutter import texture
from asmpipe.augment.hardship import Hardship
from asmpipe.augment.warps import random_view
from asmpipe.detect.mct.portraits import Portrait
from asmpipe.geometry.boxes import intersection, overlap
from asmpipe.geometry.poses import upright_boxes
from asmpipe.geometry.pyramid import Octaves

COVERED_SHARE = 0.05
CUT_SHARE = 0.1
BACKGROUNDS = {
    "surroundings": 0.45,
    "upright": 0.1,
    "turned": 0.28,
    "negative": 0.02,
    "drawn": 0.15,
}
MISPLACED = 0.42  # the overlap with a face under which a window is not that face
DRAWN_SIDE = 256
HALF_PIXEL = np.array([0.5 + 0.5j, 0])  # from a pose among pixel centres to one from the corner


@dataclass(frozen=True)
class Scene:
    """An image, and the (1, 2) pose of its annotated face, which is (0, 2) if none is upright."""

    octaves: Octaves
    face: Array

    def faceless(self, poses: Array) -> Array:
        """Which windows surely frame no face.

        Photos hold faces that nobody annotated, so an upright one is trusted only on the annotated
        head and the chest below it.
        """
        boxes, face = upright_boxes(poses), upright_boxes(self.face)
        smaller = np.minimum(boxes[:, 2:3], face[:, 2]) ** 2
        on_person = intersection(boxes, face * (1, 1, 1, 2)) > smaller / 2
        return np.all(on_person & (overlap(boxes, face) < MISPLACED), axis=1)


@dataclass(frozen=True)
class Studio:
    """Makes scenes from portraits. `tilt` is the deviation of the faces' roll, in radians."""

    portraits: Sequence[Portrait]
    tilt: float
    shadow_share: float
    random: np.random.Generator

    def close_up(self) -> Scene:
        """A face, which may be partly covered, shadowed, or cut by the border."""
        grey, face = self._posed(self._portrait(), 26 * 3.2 ** self.random.random(), 0.85)
        return Scene(self._spoilt(grey, face[0, 0], face[0, 1], COVERED_SHARE, CUT_SHARE), face)

    def background(self) -> Scene:
        """A scene to find false faces in."""
        random, portrait = self.random, self._portrait()
        kind = random.choice(list(BACKGROUNDS), p=list(BACKGROUNDS.values()))
        if kind == "surroundings":
            grey, face = self._posed(portrait, random.uniform(40, 80), 1.2)
        else:
            step = max(abs(portrait.edge) / random.uniform(70, 160), 1)
            grey = portrait.octaves.shrunk(step)
            face = np.array([[portrait.centre, portrait.edge]]) / step
        centre, edge = face[0]
        if kind == "drawn":
            grey = texture(DRAWN_SIDE, random)
        elif kind == "negative":
            grey = 255 - grey
        elif kind != "turned" and portrait.alone and random.random() < 0.8:
            return Scene(self._spoilt(grey, centre, edge), face)
        else:
            turn = cv2.getRotationMatrix2D((centre.real, centre.imag), random.uniform(90, 270), 1)
            grey = cv2.warpAffine(grey, turn, grey.shape[::-1], borderMode=cv2.BORDER_WRAP)
        return Scene(self._spoilt(grey, centre, edge), face[:0])

    def _portrait(self) -> Portrait:
        return self.portraits[int(self.random.integers(len(self.portraits)))]

    def _spoilt(
        self, grey: Array, centre: complex, edge: complex, covered: float = 0, cut: float = 0
    ) -> Octaves:
        hardship = Hardship(covered, self.shadow_share, poor_camera=0, border=cut)
        spoilt = hardship.spoil_face(grey.astype(np.float32), centre, edge, self.random)
        return Octaves(np.rint(spoilt).astype(np.uint8))

    def _posed(self, portrait: Portrait, side: float, reach: float) -> tuple[Array, Array]:
        """The face `side` px wide, randomly rolled, stretched and mirrored, and its pose."""
        face = np.array([[portrait.centre, portrait.edge]]) - HALF_PIXEL
        step = portrait.edge / side * np.exp(1j * self.random.normal(0, self.tilt))
        size = round(2 * reach * side)
        grey, face = random_view(portrait.octaves, face, face[0, 0], step, size, self.random)
        return grey, face + HALF_PIXEL
