"""Fröba and Ernst's face detector: a boosted cascade on the Modified Census Transform.

The cascade scans upright windows. Each place that it passes is then straightened by a linear
regression and scored by one last stage, which has had to learn only well-aligned faces. Poses are
measured from the image's top left corner.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from asmpipe.arrays import Array
from asmpipe.detect.detectors import Detections
from asmpipe.detect.mct.census import CODES, WINDOW, Cascade, census, table_sums
from asmpipe.detect.mct.windows import window_codes
from asmpipe.errors import InputError
from asmpipe.geometry.poses import leaders, moved, upright_boxes
from asmpipe.geometry.pyramid import Octaves
from asmpipe.io.hdf5 import grouped, read_arrays, subgroup, write_arrays

WEIGHTS = Path(__file__).parents[2] / "bundled" / "detector.h5"
FORMAT = {"format": "asmpipe-mct", "version": 1}
FACE_SHARE, LEAST_FACE = 1 / 16, 1  # the default smallest face: of the shorter side, and in px
SCALE_STEP = 2 ** (1 / 4)
MARGIN = WINDOW // 3  # how far a window may cross the image's border
ALIGNER_SIDE = 20
ALIGNER_STEPS = 2
VERIFIER_SIDES = (12, 20, 32)
CASCADE_UNIT = 96  # the tables' whole numbers to one unit of log odds
VERIFIER_UNIT = 256
LEAST_SUPPORT = 1.2  # of a place that is worth straightening
SUPPORT_WEIGHT = 0.35  # in a face's score, beside the last stage's log odds
SAME_PLACE = (0.2, 1.4)  # the `reach` and `ratio` within which windows are averaged,
SAME_FACE = (0.3, 1.5)  # within which only the best proposal is kept,
INSIDE_FACE = (0.45, np.inf)  # and within which a certain face leaves room for no other

_BITS = (np.arange(CODES)[:, None] >> np.arange(9) & 1).astype(np.float32) - 0.5


@dataclass(frozen=True)
class Detector:
    cascade: Cascade
    aligner: Array  # (9 × ALIGNER_SIDE², 4): from `aligner_inputs` to a move
    positions: Array  # of the last stage's tables, in `verifier_codes`
    tables: Array
    proposal_score: float
    certain_score: float

    def find(self, grey: Array, min_face: float) -> Detections:
        poses, scores = self.faces(Octaves(grey), min_face)
        return Detections.upright(upright_boxes(poses), scores, scores >= self.certain_score)

    def faces(self, octaves: Octaves, min_face: float) -> tuple[Array, Array]:
        """The proposals' poses and scores, best first."""
        places, support = candidates(self.cascade, octaves, min_face)
        poses = align(self.aligner, octaves, places)
        sums = table_sums(verifier_codes(octaves, poses), self.positions, self.tables)
        scores = sums / VERIFIER_UNIT + SUPPORT_WEIGHT * support
        kept = np.argsort(-scores, kind="stable")[: np.sum(scores >= self.proposal_score)]
        kept = kept[np.unique(leaders(poses[kept], *SAME_FACE))]
        leader = kept[leaders(poses[kept], *INSIDE_FACE)]
        kept = kept[(leader == kept) | (scores[leader] < self.certain_score)]
        return poses[kept], scores[kept]

    def save(self, path: Path, notes: Mapping[str, Any]) -> None:
        thresholds = {"proposal_score": self.proposal_score, "certain_score": self.certain_score}
        arrays = {"aligner": self.aligner, "positions": self.positions, "tables": self.tables}
        write_arrays(
            path, {**FORMAT, **thresholds, **notes}, arrays | grouped("cascade", vars(self.cascade))
        )

    @classmethod
    def load(cls, path: Path) -> "Detector":
        try:
            header, arrays = read_arrays(path)
        except (OSError, KeyError) as error:
            raise InputError(f"{path}: cannot read the detector ({error})") from error
        if not FORMAT.items() <= header.items():
            raise InputError(f"{path}: not a detector of format version {FORMAT['version']}")
        return cls(
            Cascade(**subgroup(arrays, "cascade")),
            arrays["aligner"],
            arrays["positions"],
            arrays["tables"],
            header["proposal_score"],
            header["certain_score"],
        )


@cache
def _bundled() -> Detector:
    return Detector.load(WEIGHTS)


def find_faces(grey: Array, min_face: float) -> Iterator[Detections]:
    yield _bundled().find(grey, min_face)


def code_pyramid(octaves: Octaves, min_face: float) -> Iterator[tuple[float, Array]]:
    """The image pixels to a code, and the codes with their margin, for each size of face."""
    # A size of window also finds faces half a step smaller.
    step = max(min_face * SCALE_STEP**0.5 / WINDOW, 1)
    while octaves.shorter_side / step >= WINDOW - MARGIN:
        yield step, census(octaves.shrunk(step, MARGIN + 1))
        step *= SCALE_STEP


def hit_poses(hits: Array, steps: Array | float) -> Array:
    centres = hits[:, 0] + 1j * hits[:, 1] + (WINDOW / 2 - MARGIN) * (1 + 1j)
    return np.column_stack([centres * steps, np.full(len(hits), WINDOW) * steps])


def candidates(cascade: Cascade, octaves: Octaves, min_face: float) -> tuple[Array, Array]:
    """The mean pose of each group of neighbouring windows that pass, and the group's support.

    That is the root of the sum of the squares of the log odds by which its windows pass.
    """
    levels = {step: cascade.scan(codes) for step, codes in code_pyramid(octaves, min_face)}
    hits = np.concatenate([np.empty((0, 3), np.int32), *levels.values()])
    steps = np.repeat(list(levels), [len(level) for level in levels.values()])
    order = np.argsort(-hits[:, 2], kind="stable")
    poses = hit_poses(hits, steps)[order]
    weights = ((hits[order, 2] - cascade.floors[-1]) / CASCADE_UNIT) ** 2
    leader = leaders(poses, *SAME_PLACE)
    totals, sums = np.bincount(leader, weights, len(poses)), np.zeros_like(poses)
    np.add.at(sums, leader, poses * weights[:, None])
    worthy = totals >= LEAST_SUPPORT**2
    return sums[worthy] / totals[worthy, None], np.sqrt(totals[worthy])


def aligner_inputs(codes: Array) -> Array:
    return _BITS.take(codes, axis=0).reshape(len(codes), 9 * ALIGNER_SIDE**2)


def align(aligner: Array, octaves: Octaves, poses: Array) -> Array:
    for _ in range(ALIGNER_STEPS):
        moves = aligner_inputs(window_codes(octaves, poses, ALIGNER_SIDE)) @ aligner
        poses = moved(poses, moves.view(np.complex64))
    return poses


def verifier_codes(octaves: Octaves, poses: Array) -> Array:
    return np.hstack([window_codes(octaves, poses, side) for side in VERIFIER_SIDES])
