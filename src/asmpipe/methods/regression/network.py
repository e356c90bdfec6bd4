"""One stage's regressor, a small network, and its training by Adam."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from asmpipe.arrays import Array
from asmpipe.convnet.network import quantised
from asmpipe.jit import kernel
from asmpipe.methods.regression.kernels import DEFORMATION_GAIN, FEATURES, JOINT, LOCAL
from asmpipe.methods.regression.stack import LAYERS, Stage

BATCH = 128
RATES = (8e-3, 2.5e-3, 1e-2)  # by layer
WARM_UP = 0.05  # of the steps. The rates then fall to zero
FIRST, SECOND = 0.9, 0.99  # how much of Adam's moments each step keeps
DECAY = 0.2
DROPOUT = 0.25
INPUT_GAIN = 1 / 64

Gradient = Callable[[Array, Array], Array]
"""The loss's derivative by a batch's outputs, given those and their targets."""


class Loss(NamedTuple):
    gradient: Gradient
    guidance: float  # the weight of each anchor's own guess
    rate_scale: float  # scales the learning rates
    epoch_scale: int  # scales the number of passes


class Observations(NamedTuple):
    descriptors: Array  # (N, anchors, FEATURES) uint8, with 255 for 1
    deformations: Array  # (N, 2 × anchors)
    moves: Array  # (N, anchors, 2): from each anchor's landmark to its true place
    targets: Array  # (N, outputs). Here and in `moves`, NaN where there is nothing to learn


def distance_gradient(outputs: Array, targets: Array) -> Array:
    """Of the mean distance to the visible points: what users measure, and outliers weigh little."""
    gradients = np.ascontiguousarray(outputs - targets)
    _shorten(gradients.reshape(-1))
    return gradients


class StageNetwork:
    """Three layers, each a matrix and a bias.

    `local` turns each anchor's descriptor into rectified units, with weights of its own.
    `joint` mixes all of those and the shape's deformation. Half of its units are rectified.
    `output` maps the joint units, and the deformation again, to the stage's outputs.

    In training only, each anchor's units must also guess their own landmark's move. That makes
    them find the landmark, where they would otherwise learn to recognise the training faces.
    """

    def __init__(
        self, observations: Observations, loss: Loss, steps: int, random: np.random.Generator
    ) -> None:
        """Untrained, for data like `observations`, with a learning rate that ends after `steps`."""
        anchors, outputs = observations.descriptors.shape[1], observations.targets.shape[1]
        self._loss, self._random, self._step, self._steps = loss, random, 0, steps
        self._centre = observations.descriptors[:4096].mean(axis=0, dtype=np.float32)
        sizes = [(anchors, FEATURES, LOCAL), (anchors * (LOCAL + 2), JOINT)]
        self._weights = [
            random.standard_normal(size, np.float32) * np.float32(0.5 * size[-2] ** -0.5)
            for size in sizes
        ]
        self._weights.append(np.zeros((JOINT + 2 * anchors, outputs), np.float32))
        self._biases = [np.zeros(width, np.float32) for width in (anchors * LOCAL, JOINT, outputs)]
        self._guides = np.zeros((anchors, LOCAL, 2), np.float32)
        self.parameters = [*self._weights, *self._biases, self._guides]
        self._moments = [np.zeros((2, p.size), np.float32) for p in self.parameters]
        self._inputs = np.empty((anchors, BATCH, FEATURES), np.float32)
        self._local = np.empty((BATCH, anchors * (LOCAL + 2)), np.float32)
        self._joint = np.empty((BATCH, JOINT + 2 * anchors), np.float32)

    def learn(self, observations: Observations, steps: int) -> None:
        """Take `steps` batches from shuffled passes over `observations`."""
        count = len(observations.targets)
        order = [self._random.permutation(count) for _ in range(steps * BATCH // count + 1)]
        for rows in np.concatenate(order)[: steps * BATCH].reshape(steps, BATCH):
            outputs = self.forward(observations, rows, DROPOUT)
            gradients = self._loss.gradient(outputs, observations.targets[rows])
            self._descend(self.backward(gradients, observations.moves[rows], DROPOUT))

    def _descend(self, gradients: list[Array]) -> None:
        self._step += 1
        done = (self._step - 0.5) / self._steps
        rate_scale = self._loss.rate_scale * min(done / WARM_UP, (1 - done) / (1 - WARM_UP))
        unbiased = (1 - SECOND**self._step) ** 0.5 / (1 - FIRST**self._step)
        for i, (parameter, gradient) in enumerate(zip(self.parameters, gradients, strict=True)):
            rate = rate_scale * RATES[i % len(RATES)]
            shrink = 1 - rate * DECAY * (parameter.ndim > 1)
            _adam(parameter.ravel(), gradient.ravel(), self._moments[i], rate * unbiased, shrink)

    def forward(self, observations: Observations, rows: Array, dropout: float) -> Array:
        """The outputs for a batch, in which the share `dropout` of the anchors see nothing."""
        anchors = len(self._inputs)
        _gather(observations.descriptors, rows, self._centre, self._inputs)
        np.matmul(self._inputs, self._weights[0], out=_by_anchor(self._local, anchors))
        kept = self._random.random((BATCH, anchors), np.float32) >= dropout
        _rectify(self._local, self._biases[0], kept * np.float32(1 / (1 - dropout)))
        deformations = observations.deformations[rows] * DEFORMATION_GAIN
        self._local[:, anchors * LOCAL :] = self._joint[:, JOINT:] = deformations
        self._joint[:, :JOINT] = self._local @ self._weights[1] + self._biases[1]
        np.maximum(self._joint[:, : JOINT // 2], 0, out=self._joint[:, : JOINT // 2])
        return self._joint @ self._weights[2] + self._biases[2]

    def backward(self, gradients: Array, moves: Array, dropout: float) -> list[Array]:
        """The gradients of `parameters` for the last batch."""
        anchors = len(self._inputs)
        joint = gradients @ self._weights[2][:JOINT].T
        joint[:, : JOINT // 2] *= self._joint[:, : JOINT // 2] > 0
        local = joint @ self._weights[1][: anchors * LOCAL].T
        units = _by_anchor(self._local, anchors)
        misses = self._loss.guidance * distance_gradient(
            units @ self._guides, moves.transpose(1, 0, 2)
        )
        guided = np.empty_like(local)
        np.matmul(misses, self._guides.transpose(0, 2, 1), out=_by_anchor(guided, anchors))
        local += guided
        local_biases = _gate(local, self._local, 1 / (1 - dropout))
        return [
            self._inputs.transpose(0, 2, 1) @ _by_anchor(local, anchors),
            self._local.T @ joint,
            self._joint.T @ gradients,
            local_biases,
            joint.sum(axis=0),
            gradients.sum(axis=0),
            units.transpose(0, 2, 1) @ misses,
        ]

    def arrays(self) -> dict[str, Array]:
        """The layers as the kernels read them: a row of 8-bit weights and a gain for each unit."""
        local = self._weights[0].transpose(0, 2, 1).reshape(-1, FEATURES) * (255 * INPUT_GAIN)
        matrices = (local, self._weights[1].T, self._weights[2].T)
        arrays = {}
        for layer, matrix, biases in zip(LAYERS, matrices, self._biases, strict=True):
            arrays[f"{layer}/weights"], arrays[f"{layer}/gains"] = quantised(matrix)
            arrays[f"{layer}/biases"] = biases
        arrays["local/biases"] = self._biases[0] - self._centring(arrays)
        return arrays

    def restore(self, stage: Stage) -> None:
        """Go on from a trained stage of the same size: the inverse of `arrays`."""
        local, joint, output = (
            stage[f"{k}/weights"] * stage[f"{k}/gains"][:, None] for k in LAYERS
        )
        local = local.reshape(-1, LOCAL, FEATURES).transpose(0, 2, 1) / (255 * INPUT_GAIN)
        biases = [stage[f"{layer}/biases"] for layer in LAYERS]
        biases[0] = biases[0] + self._centring(stage)
        for parameter, value in zip(
            self.parameters, [local, joint.T, output.T, *biases], strict=False
        ):
            parameter[:] = value

    def _centring(self, stage: Stage) -> Array:
        """The kernels do not centre descriptors, so the bias does, by the weights as rounded."""
        centres = np.repeat(self._centre / 255, LOCAL, axis=0)
        return (stage["local/weights"] * centres).sum(axis=1) * stage["local/gains"]


def _by_anchor(units: Array, anchors: int) -> Array:
    """A batch's local units as an (anchors, BATCH, LOCAL) view."""
    return units[:, : anchors * LOCAL].reshape(BATCH, anchors, LOCAL).transpose(1, 0, 2)


@kernel
def _shorten(misses: Array) -> None:
    """Scale each (x, y) to about unit length, or to nothing if it is not finite."""
    for k in range(0, len(misses), 2):
        x, y = misses[k], misses[k + 1]
        length = np.sqrt(x * x + y * y + np.float32(0.05))
        misses[k], misses[k + 1] = (x / length, y / length) if length < np.inf else (0, 0)


@kernel
def _gather(descriptors: Array, rows: Array, centre: Array, out: Array) -> None:
    for b in range(len(rows)):
        observation = descriptors[rows[b]]
        for i in range(len(observation)):
            for k in range(observation.shape[1]):
                out[i, b, k] = (np.float32(observation[i, k]) - centre[i, k]) * np.float32(
                    INPUT_GAIN
                )


@kernel
def _rectify(units: Array, biases: Array, gains: Array) -> None:
    for b in range(len(units)):
        for k in range(len(biases)):
            units[b, k] = max(units[b, k] + biases[k], np.float32(0))
        for i in range(gains.shape[1]):
            run, gain = units[b, i * LOCAL : (i + 1) * LOCAL], gains[b, i]
            for k in range(len(run)):
                run[k] *= gain


@kernel
def _gate(gradients: Array, units: Array, gain: float) -> Array:
    """Pass `gradients` back through `_rectify`, in place, and sum them over the batch."""
    totals = np.zeros(gradients.shape[1], np.float32)
    for b in range(len(gradients)):
        for k in range(len(totals)):
            gradients[b, k] *= np.float32(gain) if units[b, k] > 0 else np.float32(0)
            totals[k] += gradients[b, k]
    return totals


@kernel
def _adam(weights: Array, gradients: Array, moments: Array, rate: float, shrink: float) -> None:
    for k in range(len(weights)):
        # The small terms keep an idle unit's moments from becoming denormal, which is slow.
        gradient = gradients[k] + np.float32(1e-15)
        first = np.float32(FIRST) * moments[0, k] + np.float32(1 - FIRST) * gradient
        second = np.float32(SECOND) * moments[1, k] + np.float32(1 - SECOND) * gradient * gradient
        moments[0, k], moments[1, k] = first, second
        move = first / (np.sqrt(second) + np.float32(1e-6))
        weights[k] = weights[k] * np.float32(shrink) - np.float32(rate) * move
