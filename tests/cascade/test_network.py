import numpy as np
import pytest

from asmpipe.methods.regression import kernels
from asmpipe.methods.regression.crop import MIDDLE, SIDE
from asmpipe.methods.regression.network import BATCH, Examples, Loss, Network, distance_slope
from asmpipe.methods.regression.stack import stack

MEAN = 0.4 * np.exp(2j * np.pi * np.arange(5) / 5)
ANCHORS, OFFSETS, SPAN = np.array([0, 2, 3]), np.array([0, 0, 0.1j]), 60.0
LOSS = Loss(distance_slope, guidance=2.0, pace=1.0, patience=1)
ROWS = np.arange(BATCH)


@pytest.fixture(scope="module")
def trained():
    """A briefly trained network, with its examples and the crop and shapes that they come from."""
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
    examples = Examples(descriptors, deformations, targets[:, ANCHORS], targets.reshape(BATCH, -1))
    network = Network(examples, LOSS, 30, random)
    network.learn(examples, 30)
    return network, examples, octaves, shapes


def test_the_kernels_compute_the_trained_network_from_its_8_bit_weights(trained):
    network, examples, octaves, shapes = trained
    where = {"span": np.array([SPAN]), "anchors": ANCHORS, "offsets": OFFSETS[:, None].view(float)}
    stages = stack([where | network.arrays()])
    found = np.array([kernels.respond(stages, 0, octaves, shape, MEAN)[:10] for shape in shapes])
    expected = network.forward(examples, ROWS, 0.0)
    assert expected.std() > 0.3
    np.testing.assert_allclose(found, expected, atol=0.05)


def test_gradients_match_finite_differences_and_leave_hidden_points_out(trained):
    network, examples, _, _ = trained
    *_, guides = network.parameters

    def distance(misses):
        return np.nansum(np.sqrt((misses.reshape(-1, 2).astype(float) ** 2).sum(axis=1) + 0.05))

    def loss():
        outputs = network.forward(examples, ROWS, 0.0)
        units = network._local[:, : 3 * kernels.LOCAL].reshape(BATCH, 3, -1)
        guesses = np.einsum("bau,aux->bax", units, guides)
        return distance(outputs - examples.targets) + 2 * distance(guesses - examples.moves)

    slopes = distance_slope(network.forward(examples, ROWS, 0.0), examples.targets)
    gradients = network.backward(slopes, examples.moves, 0.0)
    for parameter, gradient in zip(network.parameters, gradients, strict=True):
        norm, original = np.linalg.norm(gradient), parameter.copy()
        losses = []
        for step in (1e-3, -1e-3, 0):
            parameter[:] = original + step * gradient / norm
            losses.append(loss())
        assert (losses[0] - losses[1]) / 2e-3 == pytest.approx(norm, rel=0.03)
