"""Training of the census-transform detector: the cascade, the aligner, then the last stage."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from asmpipe.arrays import Array
from asmpipe.datasets.faces import Face
from asmpipe.detect import mct
from asmpipe.detect.mct.boosting import boost
from asmpipe.detect.mct.census import CODES, WINDOW, Cascade, table_sums
from asmpipe.detect.mct.portraits import can_be_framed, portraits, viola_jones_placement
from asmpipe.detect.mct.scenes import Studio
from asmpipe.detect.mct.windows import window_codes
from asmpipe.errors import InputError
from asmpipe.geometry.poses import moved, moves_between
from asmpipe.shapes.schemes import Scheme

CASCADE_RATE = 0.6
VERIFIER_RATE = 0.18
STAGE_GAIN = 1.35  # how much more each stage counts than the last, which saw easier examples
RIDGE = 0.04
HITS_A_LEVEL = 15  # that one scene may give, so that none dominates

# Deviations of a window from the face: x and y in sides, log size, and roll.
SCAN_ERROR = (0.016, 0.016, 0.055, 0)
CANDIDATE_ERROR = (0.03, 0.03, 0.08, 0)
ALIGNED_ERROR = (0.025, 0.025, 0.06, 0.1)


@dataclass(frozen=True)
class Settings:
    examples: int
    stages: int
    stage_loss: float
    verifier_tables: int
    tilt: float
    shadow_share: float
    false_proposals: float
    false_certain: float


def train_detector(
    training: Sequence[Face],
    evaluation: Sequence[Face],
    scheme: Scheme,
    settings: Settings,
    seed: int,
    output: Path,
) -> None:
    """Learn the tables from `training`, and every threshold from `evaluation`."""
    splits = [list(filter(can_be_framed, faces)) for faces in (training, evaluation)]
    if scheme.eyes is None or not all(splits):
        raise InputError(
            "a detector needs training and evaluation faces with eyes and with no hidden point"
        )
    placement, random = viola_jones_placement(splits[0]), np.random.default_rng(seed)
    studio, held_out = (
        Studio(
            portraits(faces, placement), np.radians(settings.tilt), settings.shadow_share, random
        )
        for faces in splits
    )
    cascade = _train_cascade(studio, held_out, settings)
    aligner = _train_aligner(studio, settings.examples // 3)
    positions, tables = _train_verifier(studio, cascade, aligner, settings)
    detector = mct.Detector(cascade, aligner, positions, tables, -np.inf, np.inf)
    notes = {"settings": asdict(settings), "seed": seed, "training_faces": len(splits[0])}
    _with_thresholds(detector, held_out, settings).save(output, notes)


def _train_cascade(studio: Studio, held_out: Studio, settings: Settings) -> Cascade:
    def face_windows(source: Studio, count: int) -> Array:
        def draw() -> Array:
            scene = source.close_up()
            poses = _jittered(_upright(scene.face), SCAN_ERROR, 3, source.random)
            return window_codes(scene.octaves, poses, WINDOW)

        return _collect(draw, count)

    def false_windows() -> Array:
        scene, windows = studio.background(), [np.empty((0, WINDOW, WINDOW), np.uint16)]
        for step, codes in mct.code_pyramid(scene.octaves, WINDOW):
            hits = cascade.scan(codes)
            hits = hits[studio.random.choice(len(hits), min(len(hits), HITS_A_LEVEL), False)]
            left, top, _ = hits[scene.faceless(mct.hit_poses(hits, step))].T
            windows.append(sliding_window_view(codes, (WINDOW, WINDOW))[top, left])
        return np.concatenate(windows).reshape(-1, WINDOW**2)

    count = settings.examples
    faces, unseen = face_windows(studio, count), face_windows(held_out, count // 6)
    others = faces[:0]
    cascade = Cascade(np.empty(0, np.int32), np.empty((0, CODES), np.int8), np.empty(0, np.int32))
    for stage in range(settings.stages):
        others = np.concatenate([others, _collect(false_windows, count - len(others))])
        size, unit = (
            2 << max(stage, 1),
            mct.CASCADE_UNIT * STAGE_GAIN ** (stage + 1 - settings.stages),
        )
        sums = [
            table_sums(np.ascontiguousarray(w), cascade.positions, cascade.tables)
            for w in (faces, others)
        ]
        scores = np.concatenate(sums) / unit
        positions, tables = boost(faces, others, scores, size, CASCADE_RATE, studio.random)
        cascade = Cascade(
            np.concatenate([cascade.positions, positions]),
            np.concatenate([cascade.tables, _whole(tables * unit)]),
            cascade.floors,
        )
        # The stage ends by dropping a share of the unseen faces. The floors on the way there drop
        # no more of them (Zhang and Viola's direct backward pruning).
        traces = _running_sums(cascade, unseen)
        traces = traces[traces[:, -1] >= np.quantile(traces[:, -1], settings.stage_loss)]
        cascade = replace(cascade, floors=np.append(cascade.floors, traces[:, -size:].min(axis=0)))
        faces, unseen, others = (
            windows[(_running_sums(cascade, windows) >= cascade.floors).all(axis=1)]
            for windows in (faces, unseen, others)
        )
    return cascade


def _train_aligner(studio: Studio, count: int) -> Array:
    """Ridge regression from a misplaced window's bits to the move that puts it on the face."""
    size = 9 * mct.ALIGNER_SIDE**2
    gram, moments = np.eye(size, dtype=np.float32) * (RIDGE * count), np.zeros((size, 4))
    for start in range(0, count, 4000):
        codes, moves = [], []
        for _ in range(start, min(start + 4000, count), 4):
            scene = studio.close_up()
            first = _jittered(_upright(scene.face), CANDIDATE_ERROR, 2, studio.random)
            poses = np.vstack([first, _jittered(scene.face, ALIGNED_ERROR, 2, studio.random)])
            codes.append(window_codes(scene.octaves, poses, mct.ALIGNER_SIDE))
            moves.append(moves_between(poses, scene.face).view(float))
        inputs = mct.aligner_inputs(np.concatenate(codes))
        gram += inputs.T @ inputs
        moments += inputs.T @ np.concatenate(moves, dtype=np.float32)
    return np.linalg.solve(gram, moments).astype(np.float32)


def _train_verifier(
    studio: Studio, cascade: Cascade, aligner: Array, settings: Settings
) -> tuple[Array, Array]:
    def face_windows() -> Array:
        scene = studio.close_up()
        places = _jittered(_upright(scene.face), CANDIDATE_ERROR, 1, studio.random)
        return mct.verifier_codes(scene.octaves, mct.align(aligner, scene.octaves, places))

    def false_windows() -> Array:
        scene = studio.background()
        places, _ = mct.candidates(cascade, scene.octaves, WINDOW)
        poses = mct.align(aligner, scene.octaves, places)
        return mct.verifier_codes(scene.octaves, poses[scene.faceless(poses)])

    faces, others = (_collect(draw, settings.examples) for draw in (face_windows, false_windows))
    scores, size = np.zeros(len(faces) + len(others)), settings.verifier_tables
    positions, tables = boost(faces, others, scores, size, VERIFIER_RATE, studio.random)
    return positions, _whole(tables * mct.VERIFIER_UNIT)


def _with_thresholds(detector: mct.Detector, held_out: Studio, settings: Settings) -> mct.Detector:
    """The scores that the stated numbers of false faces reach in a megapixel of unseen scenes."""
    scores, megapixels = [], 0.0
    for _ in range(settings.examples // 50):
        scene = held_out.background()
        if len(scene.face) == 0:  # an upright photo may hold faces that nobody annotated
            scores += detector.faces(scene.octaves, WINDOW)[1].tolist()
            megapixels += scene.octaves.shrunk(1).size / 1e6
    scores = scores or [0.0]  # with no false face at all, the thresholds are even odds
    rates = np.arange(1, len(scores) + 1) / megapixels
    allowed = (settings.false_proposals, settings.false_certain)
    proposal, certain = np.interp(allowed, rates, sorted(scores, reverse=True)).tolist()
    return replace(detector, proposal_score=proposal, certain_score=certain)


def _collect(draw: Callable[[], Array], count: int) -> Array:
    """`count` windows from repeated draws, in Fortran order, or fewer if most draws are empty."""
    windows, filled = np.empty((count, draw().shape[1]), np.uint16, order="F"), 0
    for _ in range(count):
        batch = draw()[: count - filled]
        windows[filled : filled + len(batch)] = batch
        filled += len(batch)
        if filled == count:
            break
    if count and not filled:
        raise InputError("the detector has no false faces left to learn from: give it fewer stages")
    return windows[:filled]


def _upright(poses: Array) -> Array:
    return np.column_stack([poses[:, 0], np.abs(poses[:, 1])])


def _jittered(
    pose: Array, error: Sequence[float], count: int, random: np.random.Generator
) -> Array:
    return moved(pose, (random.standard_normal((count, 4)) * error).view(complex))


def _running_sums(cascade: Cascade, windows: Array) -> Array:
    looked_up = cascade.tables[np.arange(len(cascade.tables)), windows[:, cascade.positions]]
    return np.cumsum(looked_up, axis=1, dtype=np.int32)


def _whole(tables: Array) -> Array:
    return np.rint(tables).clip(-127, 127).astype(np.int8)
