import numpy as np
import pytest

from asmpipe.methods.regression import kernels
from asmpipe.methods.regression.crop import MIDDLE, SIDE
from asmpipe.methods.regression.network import (
    BATCH,
    Loss,
    Observations,
    StageNetwork,
    distance_gradient,
)
from asmpipe.methods.regression.stack import stack

MEAN = 0.4 * np.exp(2j * np.pi * np.arange(5) / 5)
ANCHORS, OFFSETS, SPAN = np.array([0, 2, 3]), np.array([0, 0, 0.1j]), 60.0
LOSS = Loss(distance_gradient, guidance=2.0, rate_scale=1.0, epoch_scale=1)
ROWS = np.arange(BATCH)


@pytest.fixture(scope="module")
def trained():
    """A briefly trained network, with its observations and the crop and shapes behind them."""
    random = np.random.default_rng(0)
    octaves = kernels.make_octaves(random.random((SIDE, SIDE), np.float32) * 255)
    shapes = MIDDLE + MEAN * 90 + random.normal(0, 3, (BATCH, 10)).view(complex)
    seen = [
        kernels.observe(
            kernels.make_maps(octaves, shape, MEAN, OFFSETS, SPAN), shape, MEAN, ANCHORS, OFFSETS
        )
        for shape in shapes
    ]
    descriptors, deformations = map(np.array, zip(*seen, strict=True))
    targets = random.standard_normal((BATCH, 5, 2), np.float32)
    targets[::3, 2] = np.nan
    descriptors = np.rint(descriptors * 255).astype(np.uint8)
    observations = Observations(
        descriptors, deformations, targets[:, ANCHORS], targets.reshape(BATCH, -1)
    )
    network = StageNetwork(observations, LOSS, 30, random)
    network.learn(observations, 30)
    return network, observations, octaves, shapes


def test_the_kernels_compute_the_trained_network_from_its_8_bit_weights(trained):
    network, observations, octaves, shapes = trained
    where = {"span": np.array([SPAN]), "anchors": ANCHORS, "offsets": OFFSETS[:, None].view(float)}
    stages = stack([where | network.arrays()])
    found = np.array([kernels.respond(stages, 0, octaves, shape, MEAN)[:10] for shape in shapes])
    expected = network.forward(observations, ROWS, 0.0)
    assert expected.std() > 0.3
    np.testing.assert_allclose(found, expected, atol=0.05)


def test_a_restored_network_is_the_trained_one(trained):
    network, observations, _, _ = trained
    restored = StageNetwork(
        Observations(*(c[::-2] for c in observations)), LOSS, 1, np.random.default_rng(1)
    )
    restored.restore(network.arrays())
    found, expected = (each.forward(observations, ROWS, 0.0) for each in (restored, network))
    np.testing.assert_allclose(found, expected, atol=0.05)


def test_gradients_match_finite_differences_and_leave_hidden_points_out(trained):
    network, observations, _, _ = trained
    *_, guides = network.parameters

    def distance(misses):
        return np.nansum(np.sqrt((misses.reshape(-1, 2).astype(float) ** 2).sum(axis=1) + 0.05))

    def loss():
        outputs = network.forward(observations, ROWS, 0.0)
        units = network._local[:, : 3 * kernels.LOCAL].reshape(BATCH, 3, -1)
        guesses = np.einsum("bau,aux->bax", units, guides)
        return distance(outputs - observations.targets) + 2 * distance(guesses - observations.moves)

    gradients = distance_gradient(network.forward(observations, ROWS, 0.0), observations.targets)
    gradients = network.backward(gradients, observations.moves, 0.0)
    for parameter, gradient in zip(network.parameters, gradients, strict=True):
        norm, original = np.linalg.norm(gradient), parameter.copy()
        losses = []
        for step in (1e-3, -1e-3, 0):
            parameter[:] = original + step * gradient / norm
            losses.append(loss())
        assert (losses[0] - losses[1]) / 2e-3 == pytest.approx(norm, rel=0.03)
