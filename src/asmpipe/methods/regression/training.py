"""Training the stages in turn, each on fresh samples that the earlier ones have fitted."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice

import numpy as np

from asmpipe.arrays import Array, as_complex, as_points
from asmpipe.geometry.similarity import pose
from asmpipe.io.hdf5 import grouped
from asmpipe.methods.regression.confidence import true_verdict, verdict_gradient
from asmpipe.methods.regression.kernels import (
    PackedOctaves,
    advance,
    make_maps,
    make_octaves,
    observe,
)
from asmpipe.methods.regression.network import (
    BATCH,
    Loss,
    Observations,
    StageNetwork,
    distance_gradient,
)
from asmpipe.methods.regression.samples import Samples
from asmpipe.methods.regression.stack import Stage, stack
from asmpipe.shapes.pca import ShapeModel

STARTS = 4  # shapes observed on each crop: they share its maps, which cost the most
JITTER = 2.5  # pixels of a stage, at its strongest
HELD = 32_000  # observations in memory at once
FEWEST_ANCHORS, MOST_ANCHORS = 16, 68
ANCHOR_GAP = 4.5  # pixels of a stage: closer descriptors would see much the same

MEASURED_CROPS = 100
JUDGE_SPAN = 80.0
CONTINUED_RATE = 0.2  # of the usual learning rate, for a stage that starts from trained weights
MOVING = Loss(distance_gradient, guidance=2.0, rate_scale=1.0, epoch_scale=1)
JUDGING = Loss(verdict_gradient, guidance=0.0, rate_scale=0.35, epoch_scale=2)

TrainingSample = tuple[PackedOctaves, Array, Array]
"""A crop, its true shape, and some shapes near each other on it."""


@dataclass
class Trainer:
    samples: Samples
    crops: int  # for each stage
    epochs: int
    random: np.random.Generator
    first_shape: Callable[[PackedOctaves], Array]  # on a crop: where the first stage starts
    earlier: Sequence[Stage] = ()  # trained stages to go on from, each at its own span
    stages: list[Stage] = field(default_factory=list)

    def add_stage(self, span: float) -> None:
        """Learn the move from where the stages so far end, and from around it, to the truth."""
        mean = self.samples.placement.mean
        moves = _moves(mean, self.samples.shape_model) * (JITTER / span)

        def drawn() -> Iterator[TrainingSample]:
            for octaves, truth, (before, fitted) in self._fits(self.samples.face):
                strength, back = self.random.random((2, STARTS, 1))
                strength[0] = back[: STARTS // 2] = 0
                jitter = self.random.standard_normal((STARTS, len(moves))) @ moves * strength**2
                # Unseen faces lag behind the training faces, so some starts undo the last move.
                lagging = fitted + back * (before - fitted)
                yield octaves, truth, lagging + pose(fitted, mean)[0] * jitter

        self._learn(span, drawn(), self.crops * STARTS, MOVING)

    def usual_error(self) -> float:
        """Of the stages so far on fresh crops: the median distance from the truth, in spans."""
        mean = self.samples.placement.mean
        fits = islice(self._fits(self.samples.face), MEASURED_CROPS)
        errors = [np.abs(end - truth) / abs(pose(end, mean)[0]) for _, truth, (_, end) in fits]
        return float(np.nanmedian(errors))

    def add_judge(self) -> None:
        """Learn a last stage that moves nothing, but tells how far off the others have ended."""
        drawn = (
            (octaves, truth, fits[1:]) for octaves, truth, fits in self._fits(self.samples.proposal)
        )
        verdict = partial(
            true_verdict, placement=self.samples.placement, scheme=self.samples.scheme
        )
        self._learn(JUDGE_SPAN, drawn, 2 * self.crops, JUDGING, verdict)

    def arrays(self) -> dict[str, Array]:
        stages = (grouped(f"stages/{s}", stage) for s, stage in enumerate(self.stages))
        return {name: array for stage in stages for name, array in stage.items()}

    def _fits(self, draw: Callable[[], tuple[Array, Array]]) -> Iterator[TrainingSample]:
        """Endless crops, with the shapes before and after the latest stage."""
        mean, done = self.samples.placement.mean, len(self.stages)
        stacked = stack(self.stages) if done else None
        while True:
            crop, truth = draw()
            octaves = make_octaves(crop)
            before = fitted = self.first_shape(octaves)
            if done:
                before = advance(stacked, 0, done - 1, octaves, fitted, mean, False)[0]
                fitted = advance(stacked, done - 1, done, octaves, before, mean, False)[0]
            yield octaves, truth, np.array([before, fitted])

    def _learn(
        self,
        span: float,
        drawn: Iterator[TrainingSample],
        count: int,
        loss: Loss,
        target: Callable[[Array, Array], Array] | None = None,
    ) -> None:
        """Add a stage that learns the `target` of a shape and its truth, or else the move."""
        mean = self.samples.placement.mean
        anchors, offsets = choose_anchors(mean, span)
        alike = self.earlier[-1:] if target else self.earlier[:-1]
        earlier = next((stage for stage in alike if stage["span"][0] == span), None)
        if earlier:
            loss = loss._replace(rate_scale=loss.rate_scale * CONTINUED_RATE)

        def observed() -> Iterator[tuple[Array, ...]]:
            for octaves, truth, shapes in drawn:
                maps = make_maps(octaves, shapes[0], mean, offsets, span)
                for shape in shapes:
                    descriptors, deformation = observe(maps, shape, mean, anchors, offsets)
                    move = ((truth - shape) * (span / pose(shape, mean)[0])).view(float)
                    wanted = target(shape, truth) if target else move
                    yield descriptors * 255 + 0.5, deformation, move.reshape(-1, 2)[anchors], wanted

        rounds = math.ceil(count / HELD)
        size = count // rounds
        steps = math.ceil(size * self.epochs * loss.epoch_scale / BATCH)
        source, network = observed(), None
        types = (np.uint8, np.float32, np.float32, np.float32)
        observations = Observations(
            *(np.empty((size, *a.shape), t) for a, t in zip(next(source), types, strict=True))
        )
        for _ in range(rounds):
            for row in range(size):
                for column, value in zip(observations, next(source), strict=True):
                    column[row] = value
            if network is None:
                network = StageNetwork(observations, loss, rounds * steps, self.random)
                if earlier:
                    network.restore(earlier)
            network.learn(observations, steps)
        assert network
        where = {"span": np.array([span]), "anchors": anchors, "offsets": as_points(offsets)}
        self.stages.append(where | network.arrays())


def _moves(mean: Array, shape_model: ShapeModel) -> Array:
    """Shifts, zoom, roll and the shape modes: mixed at random, they move points by 2 or 3."""
    modes = as_complex(shape_model.modes) * shape_model.deviations[:, None]
    modes *= 2 * np.sqrt(len(mean)) / (np.linalg.norm(modes) + 1e-9)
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
