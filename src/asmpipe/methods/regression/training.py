"""Training the stages in turn, each on fresh samples that the earlier ones have fitted."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np

from asmpipe.arrays import Array
from asmpipe.methods.regression.confidence import JUDGE_SPAN, true_verdict, verdict_slope
from asmpipe.methods.regression.kernels import FEATURES, advance, make_maps, observe, pose
from asmpipe.methods.regression.network import BATCH, Examples, Network, Slope
from asmpipe.methods.regression.samples import Samples
from asmpipe.methods.regression.stack import Stage, stack
from asmpipe.shapes.pca import ShapeModel
from asmpipe.shapes.procrustes import as_complex, as_points

STARTS = 4  # shapes observed on each crop: they share its maps, which cost the most
JITTER = 1.2  # pixels of a stage
HELD = 32_000  # examples in memory at once
FEWEST_ANCHORS, MOST_ANCHORS = 16, 68
ANCHOR_GAP = 4.0  # pixels of a stage: closer descriptors would see much the same
JS = 2.0

Lesson = tuple[Array, list[tuple[Array, Array]]]
"""A crop, and shapes near each other on it, each with the outputs wanted there."""


@dataclass
class Trainer:
    samples: Samples
    shape_model: ShapeModel
    crops: int  # for each stage
    epochs: int
    random: np.random.Generator
    stages: list[Stage] = field(default_factory=list)

    def add_stage(self, span: float) -> None:
        """Learn the move from where the stages so far end, and from around it, to the truth."""
        mean = self.samples.placement.mean
        moves = _moves(mean, self.shape_model) * (JITTER / span)

        def lessons() -> Iterator[Lesson]:
            for crop, truth, fitted in self._fits(self.samples.face):
                draws = self.random.standard_normal((STARTS, len(moves)))
                draws *= self.random.random((STARTS, 1))
                draws[0] = 0
                shapes = fitted + pose(fitted, mean)[0] * (draws @ moves)
                yield (
                    crop,
                    [(s, ((truth - s) * (span / pose(s, mean)[0])).view(float)) for s in shapes],
                )

        self._learn(span, lessons(), self.crops * STARTS, distance_slope)

    def add_judge(self) -> None:
        """Learn a last stage that moves nothing, but tells how far off the others have ended."""
        placement = self.samples.placement
        lessons = (
            (crop, [(fitted, true_verdict(fitted, truth, placement))])
            for crop, truth, fitted in self._fits(self.samples.proposal)
        )
        self._learn(JUDGE_SPAN, lessons, 2 * self.crops, verdict_slope)

    def _fits(self, draw: Callable[[], tuple[Array, Array]]) -> Iterator[tuple[Array, ...]]:
        """Endless crops, with their true shapes and those that the stages so far find."""
        mean, start = self.samples.placement.mean, self.samples.placement.start
        done = len(self.stages)
        stacked = stack(self.stages) if done else None
        while True:
            crop, truth = draw()
            yield crop, truth, advance(stacked, 0, done, crop, start, mean) if done else start

    def _learn(self, span: float, lessons: Iterator[Lesson], count: int, slope: Slope) -> None:
        mean = self.samples.placement.mean
        anchors, offsets = choose_anchors(mean, span)

        def observations() -> Iterator[tuple[Array, ...]]:
            for crop, cases in lessons:
                maps = make_maps(crop, cases[0][0], mean, offsets, span)
                for shape, target in cases:
                    yield *observe(maps, shape, mean, anchors, offsets), target

        rounds = math.ceil(count / HELD)
        size = count // rounds
        steps = math.ceil(size * self.epochs / BATCH)
        descriptors = np.empty((size, len(anchors), FEATURES), np.uint8)
        source, network = observations(), None
        for _ in range(rounds):
            deformations, targets = [], []
            for row, (descriptor, deformation, target) in zip(descriptors, source, strict=False):
                row[:] = descriptor * 255 + 0.5
                deformations.append(deformation)
                targets.append(target.astype(np.float32))
            examples = Examples(descriptors, np.array(deformations), np.array(targets))
            network = network or Network(examples, rounds * steps, self.random)
            network.learn(examples, slope, steps)
        assert network
        where = {"span": np.array([span]), "anchors": anchors, "offsets": as_points(offsets)}
        self.stages.append(where | network.arrays())


def _moves(mean: Array, shape_model: ShapeModel) -> Array:
    """Shifts, zoom, roll and the shape modes: mixed at random, they move points by about 1."""
    modes = as_complex(shape_model.modes) * shape_model.deviations[:, None]
    modes *= JS * np.sqrt(len(mean)) / (np.linalg.norm(modes) + 1e-9)
    zoom = 0.6 * as_complex(shape_model.mean)
    return np.vstack([np.ones_like(mean), np.full_like(mean, 1j), zoom, 1j * zoom, modes])


def choose_anchors(mean: Array, span: float) -> tuple[Array, Array]:
    """Where a stage looks: landmarks spread over the shape, and an offset from each in spans.

    Offsets are zero unless the scheme has too few landmarks, when points between them join in.
    """
    ticks = np.linspace(-0.4, 0.4, 5)
    places = np.concatenate([mean, (ticks + 1j * ticks[:, None]).ravel()])
    gaps = np.full(len(places), np.inf)
    chosen: list[int] = []
    while len(chosen) < MOST_ANCHORS:
        spaced = gaps[: len(mean)].max() * span >= ANCHOR_GAP
        if not spaced and len(chosen) >= FEWEST_ANCHORS:
            break
        chosen.append(int(gaps[: len(mean) if spaced else None].argmax()))
        gaps = np.minimum(gaps, np.abs(places - places[chosen[-1]]))
    anchors = np.abs(places[chosen, None] - mean).argmin(axis=1)
    return anchors, places[chosen] - mean[anchors]


def distance_slope(outputs: Array, targets: Array) -> Array:
    """Of the mean distance to the visible points: what users measure, and outliers weigh little."""
    misses = np.nan_to_num(outputs - targets).view(np.complex64)
    return (misses / np.sqrt(np.abs(misses) ** 2 + np.float32(0.05))).view(np.float32)
