"""The random images that the census-transform detector learns from, with a face and without."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from asmpipe.arrays import Array
from asmpipe.augment.shadows import random_shadows
from asmpipe.detect.portraits import Portrait
from asmpipe.detect.poses import upright_boxes
from asmpipe.detect.scaling import Octaves
from asmpipe.geometry.boxes import intersection, overlap

STRETCH = np.array([[0.04, 0.02], [0.02, 0.04]])  # deviations of a face's linear distortion
YAW = 0.045  # the deviation, in face widths, of the sideways bulge that stands for a turned head
NOISE = 0.05  # grey levels for each pixel of a face's width: shrinking a photo averages it away
COVERED_SHARE = 0.15
CUT_SHARE = 0.15
BACKGROUNDS = {
    "surroundings": 0.45,
    "upright": 0.1,
    "turned": 0.28,
    "negative": 0.02,
    "drawn": 0.15,
}
MISPLACED = 0.42  # the overlap with a face under which a window is not that face
DRAWN_SIDE = 256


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
        random = self.random
        side = 26 * 3.2 ** random.random()
        grey, face = self._posed(self._portrait(), side, 0.85)
        size = len(grey)
        if random.random() < COVERED_SHARE:
            # A piece of the picture, turned over, stands for a hand or hair.
            width, height = (random.uniform(0.1, 0.3, 2) * size).astype(int)
            x, y = random.integers(size // 8, 7 * size // 8 - np.array([width, height]))
            grey[y : y + height, x : x + width] = grey.T[::-1][y : y + height, x : x + width]
        grey = self._lit(grey, *face[0])
        if random.random() < CUT_SHARE:
            one_side = random.permutation([random.uniform(0.2, 0.5), 1, 1, 1])
            kept = one_side if random.random() < 0.6 else random.uniform(0.35, 0.5, 4)
            left, top, right, bottom = (size / 2 + side * kept * (-1, -1, 1, 1)).clip(0).astype(int)
            grey, face = grey[top:bottom, left:right], face - (complex(left, top), 0)
        return Scene(Octaves(grey), face)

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
            grey = _drawing(random)
        elif kind == "negative":
            grey = 255 - grey
        elif kind != "turned" and portrait.alone and random.random() < 0.8:
            return Scene(Octaves(self._lit(grey, centre, edge)), face)
        else:
            turn = cv2.getRotationMatrix2D((centre.real, centre.imag), random.uniform(90, 270), 1)
            grey = cv2.warpAffine(grey, turn, grey.shape[::-1], borderMode=cv2.BORDER_WRAP)
        return Scene(Octaves(self._lit(grey, centre, edge)), face[:0])

    def _portrait(self) -> Portrait:
        return self.portraits[int(self.random.integers(len(self.portraits)))]

    def _lit(self, grey: Array, centre: complex, edge: complex) -> Array:
        if self.random.random() >= self.shadow_share:
            return grey
        middle = np.array([centre.real, centre.imag])
        return random_shadows(grey, middle, abs(edge), NOISE * abs(edge), self.random)

    def _posed(self, portrait: Portrait, side: float, reach: float) -> tuple[Array, Array]:
        """The face `side` px wide, randomly rolled, turned and mirrored, and its pose."""
        random, size = self.random, round(2 * reach * side)
        edge, yaw = side * np.exp(1j * random.normal(0, self.tilt)), random.normal(0, YAW)
        stretch = np.diag([random.choice([-1, 1]), 1]) + STRETCH * random.standard_normal((2, 2))
        octave = portrait.octaves.octave_for(abs(portrait.edge) / side)
        halving, coarseness = portrait.octaves.halving(octave), 2**octave
        axes = _matrix(portrait.edge / coarseness) @ stretch @ _matrix(1 / edge)
        centre = np.array([portrait.centre.real, portrait.centre.imag]) / coarseness - 0.5

        y = np.arange(size) - (size - 1) / 2
        # The middle of the face moves sideways, and its outline stays.
        x = y - yaw * side * (np.exp(-((y / side / 0.33) ** 2)) - 0.65)
        map_x, map_y = (
            np.add.outer(np.float32(down * y + start), np.float32(across * x))
            for (across, down), start in zip(axes, centre, strict=True)
        )
        grey = cv2.remap(halving, map_x, map_y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        return grey, np.array([[size * (0.5 + 0.5j), edge]])


def _matrix(turn: complex) -> Array:
    return np.array([[turn.real, -turn.imag], [turn.imag, turn.real]])


def _drawing(random: np.random.Generator) -> Array:
    """Ellipses, bars and letters among clouds of noise."""
    size = (DRAWN_SIDE, DRAWN_SIDE)
    canvas = np.full(size, 128, np.uint8)
    for _ in range(int(2 ** random.uniform(3, 9))):
        u, v, p, q, tone, shape, angle = random.random(7).tolist()
        x, y, shade = int(u * DRAWN_SIDE), int(v * DRAWN_SIDE), int(256 * tone)
        a, b = int(2 ** (0.5 + 5 * p)), int(2 ** (0.5 + 5 * q))
        if shape < 0.65:
            cv2.ellipse(canvas, (x, y), (a, (a + b) // 3), 180 * angle, 0, 360, shade, -1)
        elif shape < 0.9:
            cv2.rectangle(canvas, (x, y), (x + a, y + b), shade, -1)
        else:
            letters = random.integers(33, 127, 6, np.uint8).tobytes().decode()
            font = cv2.FONT_HERSHEY_SIMPLEX
            cv2.putText(canvas, letters, (x, y), font, 0.3 + a / 30, shade, 1 + a // 15)
    texture = cv2.GaussianBlur(canvas, (0, 0), random.uniform(0.4, 2)) * np.float32(random.random())
    smoothness, strength = random.random(), random.uniform(2, 25)
    for cells in (8, 16, 32, 64, 128):
        cloud = random.standard_normal((cells, cells), np.float32)
        cloud *= strength * (8 / cells) ** smoothness
        texture += cv2.resize(cloud, size, interpolation=cv2.INTER_CUBIC)
    return cv2.normalize(texture, texture, 0, 255, cv2.NORM_MINMAX).astype(np.uint8)
