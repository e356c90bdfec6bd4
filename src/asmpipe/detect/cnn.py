"""A convolutional face detector, made for bad light.

One network scans each level of a pyramid and proposes faces, with their roll. A second looks at
each proposal upright and at one size, judges it, and corrects its pose. A pose here is a face's
centre and its height from hairline to chin, as in WIDER FACE.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from asmpipe.arrays import Array, as_points, logistic
from asmpipe.convnet.network import ConvNet, load_convnet, respond_to
from asmpipe.detect.detectors import Detections
from asmpipe.geometry.boxes import place
from asmpipe.geometry.poses import leaders, moved
from asmpipe.geometry.resample import cut, turned_cut
from asmpipe.io.hdf5 import read_arrays, subgroup
from asmpipe.jit import kernel, read_only

WEIGHTS = Path(__file__).parents[1] / "bundled" / "cnn.h5"
FACE_SHARE, LEAST_FACE = 1 / 50, 32  # by default, the smallest face: of the shorter side, and in px
STRIDE = 8  # pixels of a level from one of the first network's outputs to the next
USUAL_HEIGHT = 22.0  # of a face in a level: the unit of the first network's moves
FINEST_HEIGHT = 14.0  # of the smallest face in the finest level
COARSEST_SIDE = 28  # the pyramid ends with a level whose shorter side is at most this
CROP_SIDE, CROP_HEIGHT = 48, 26.0  # what the second network sees, and the face's height in that

# Log odds.
PROPOSAL = -1.0  # of the first network, for a place to be worth the second
LEAST = -1.3  # of both together, for a face to be offered
TURNED = 0.8  # for a face at another quarter turn to be offered
SURE = 2.2  # for a face to end the search at its place, and at the other quarter turns

SAME_FACE = (0.42, 2.2)  # the `reach` and `ratio` within which only the best pose is kept
SMALLEST_SHARE = 0.85  # of `min_face`: a face that is smaller still is passed over
TURNED_PIXELS = 12_000  # a larger level is turned only the way that has shown a face


@dataclass(frozen=True)
class Detector:
    proposer: ConvNet
    verifier: ConvNet
    blend: Array  # the weights of the two networks' log odds, and a bias
    placement: tuple[float, ...]  # of Viola-Jones's box, from a pose's centre and height

    def search(self, grey: Array, min_face: float) -> Iterator[Detections]:
        """The sure faces of each level, coarse to fine, and then the doubtful ones.

        An image with no sure face is searched at the other quarter turns too. There is always
        at least one step, which may be empty.
        """
        pyramid, faces = Pyramid(grey, min_face), np.empty((0, 3), complex)
        sure, turned, smallest = 0, set[int](), SMALLEST_SHARE * min_face

        def visits() -> Iterator[tuple[int, int]]:
            levels = range(len(pyramid.steps) - 1, -1, -1)
            yield from ((level, 0) for level in levels)
            for level in () if sure else levels:
                small = pyramid.level(level).size <= TURNED_PIXELS
                yield from ((level, turns) for turns in sorted(turned) or (1, 3, 2) * small)

        for level, turns in visits():
            poses, odds = propose(self.proposer, pyramid, level, turns, PROPOSAL)
            if not len(poses):
                continue
            fresh = _unseen(faces[:sure], poses, 0.8 * smallest)
            if not len(fresh):
                continue
            found = self.verify(pyramid.grey, poses[fresh], odds[fresh])
            before = sure
            faces, sure = _merged(faces, sure, found, TURNED if turns else LEAST, smallest)
            if sure > before:
                turned.add(turns)
                yield self._detections(faces[before:sure])
        if len(faces) > sure or not sure:
            yield self._detections(faces[sure:])

    def verify(self, grey: Array, poses: Array, odds: Array) -> Array:
        """(k, 3) complex: each corrected pose, and the log odds that it is a face."""
        outputs = judge(self.verifier, grey, poses, False)
        poses = moved(poses, outputs[:, 1:].copy().view(complex))
        both = self.blend[0] * odds + self.blend[1] * outputs[:, 0] + self.blend[2]
        # A doubtful face gets a second look, mirrored and at its corrected pose.
        doubtful = np.flatnonzero((both > LEAST - 1) & (both < SURE))
        if len(doubtful):
            again = judge(self.verifier, grey, poses[doubtful], True)[:, 0]
            both[doubtful] += self.blend[1] * (again - outputs[doubtful, 0]) / 2
        return np.column_stack([poses, both])

    def _detections(self, faces: Array) -> Detections:
        edges, odds = faces[:, 1], faces[:, 2].real
        boxes = place(as_points(faces[:, 0]), np.abs(edges), self.placement, np.angle(edges))
        return Detections(boxes, odds, odds > 0, np.angle(edges), logistic(odds))


class Pyramid:
    """An image at half the size from level to level, each made when first needed."""

    def __init__(self, grey: Array, min_face: float) -> None:
        self.grey = read_only(grey)
        finest = max(min_face / FINEST_HEIGHT, 1)
        count = math.ceil(math.log2(max(min(grey.shape) / finest / COARSEST_SIDE, 1))) + 1
        self.steps = [finest * 2**level for level in range(count)]  # image pixels to one
        self.centre = complex(grey.shape[1] - 1, grey.shape[0] - 1) / 2
        self._levels: dict[int, Array] = {}

    def level(self, level: int) -> Array:
        if level not in self._levels:
            # Not rounded to grey levels: in a dark photo the fractions are the picture.
            step = self.steps[level]
            height, width = (math.ceil(side / step) + 4 for side in self.grey.shape)
            self._levels[level] = cut(self.grey, self.centre, step, height, width)
        return self._levels[level]


def propose(
    proposer: ConvNet, pyramid: Pyramid, level: int, turns: int, least: float
) -> tuple[Array, Array]:
    """The poses and log odds, best first, in a level that is turned by so many quarters."""
    image = pyramid.level(level)
    image = np.rot90(image, turns).copy() if turns else image
    return _peaks(
        respond_to(proposer, image),
        least,
        complex(image.shape[1] - 1, image.shape[0] - 1) / 2,
        pyramid.steps[level] * 1j**turns,
        pyramid.centre,
    )


@kernel
def _peaks(
    outputs: Array, least: float, middle: complex, step: complex, centre: complex
) -> tuple[Array, Array]:
    """The level's `middle` is the image's `centre`, and `step` is one pixel along its rows."""
    rows, columns = np.nonzero(outputs[:, :, 0] > least)
    poses, odds = np.empty((len(rows), 2), np.complex128), np.empty(len(rows))
    for k in range(len(rows)):
        odds[k] = outputs[rows[k], columns[k], 0]
    for rank, k in enumerate(_best_first(odds)):
        cell = outputs[rows[k], columns[k]]
        at = complex(columns[k], rows[k]) * STRIDE + complex(cell[1], cell[2]) * USUAL_HEIGHT
        poses[rank, 0], odds[rank] = (at - middle) * step + centre, cell[0]
        poses[rank, 1] = USUAL_HEIGHT * np.exp(complex(cell[3], cell[4])) * step
    return poses, odds


@kernel
def judge(verifier: ConvNet, grey: Array, poses: Array, mirrored: bool) -> Array:
    """(k, 5): the second network's log odds and move for each pose, as means over its cells."""
    means = np.zeros((len(poses), 5))
    for k in range(len(poses)):
        crop = turned_cut(grey, poses[k, 0], poses[k, 1] * (1 / CROP_HEIGHT), CROP_SIDE)
        for row in crop[: CROP_SIDE * mirrored]:
            for x in range(CROP_SIDE // 2):
                row[x], row[-1 - x] = row[-1 - x], row[x]
        outputs = respond_to(verifier, crop)
        cells = outputs.reshape(-1, outputs.shape[2])
        for cell in cells:
            for c in range(5):
                means[k, c] += cell[c] / len(cells)
    return means


@kernel
def _unseen(sure: Array, poses: Array, smallest: float) -> Array:
    """The indices of the poses that are large enough, and not a sure face or a better pose's."""
    leads = _apart(sure, poses)[len(sure) :]
    for k in range(len(poses)):
        leads[k] &= abs(poses[k, 1]) > smallest
    return np.nonzero(leads)[0]


@kernel
def _merged(
    faces: Array, sure: int, found: Array, least: float, smallest: float
) -> tuple[Array, int]:
    """The `sure` faces, then the rest with those `found`, best first. And how many are now sure."""
    offered = np.empty(len(found), np.bool_)
    for k in range(len(found)):
        offered[k] = found[k, 2].real > least and abs(found[k, 1]) > smallest
    rest = np.concatenate((faces[sure:], found[offered]))
    rest = rest[_best_first(rest[:, 2].real.copy())]
    faces = np.concatenate((faces[:sure], rest))[_apart(faces[:sure], rest)]
    while sure < len(faces) and faces[sure, 2].real > SURE:
        sure += 1
    return faces, sure


@kernel
def _apart(first: Array, later: Array) -> Array:
    """Which poses of both, best first, are not the same face as an earlier one."""
    leader = leaders(np.concatenate((first[:, :2], later[:, :2])), *SAME_FACE)
    return leader == np.arange(len(leader))


@kernel
def _best_first(odds: Array) -> Array:
    return np.argsort(-odds, kind="mergesort")


@cache
def _bundled() -> Detector:
    arrays = read_arrays(WEIGHTS)[1]
    proposer, verifier = (load_convnet(subgroup(arrays, name)) for name in ("proposer", "verifier"))
    return Detector(proposer, verifier, arrays["blend"], tuple(arrays["placement"]))


def find_faces(grey: Array, min_face: float) -> Iterator[Detections]:
    return _bundled().search(grey, min_face)
