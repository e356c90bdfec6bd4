"""The start network: a convolutional one, that places the whole shape roughly.

It sees the whole face at once, so it is seldom far wrong on a turned or covered one. Each of its
cells votes on where every landmark is. Only the bundled model, and those trained from it, have one.
"""

from collections.abc import Mapping

import numpy as np

from asmpipe.arrays import Array
from asmpipe.convnet.network import ConvNet, load_convnet, respond_to
from asmpipe.geometry.similarity import pose
from asmpipe.io.hdf5 import subgroup
from asmpipe.jit import kernel
from asmpipe.methods.regression.kernels import PackedOctaves, sample

GROUP = "starter"  # of its arrays, among a model's weights
SIDE, SPAN = 64, 42.0  # of what it sees, and of the face in that
STRIDE = 8  # from cell to cell
LEAST_VOTE = -7.0  # the logarithm of the share of the best vote under which one is passed over
# It looks again, upright, if its first shape is this far from the expected pose, in spans, or
# its votes are this scattered. In that case both looks count.
MISFRAMED, SCATTERED = 0.12, 0.016


def starter_of(weights: Mapping[str, Array]) -> ConvNet | None:
    arrays = subgroup(weights, GROUP)
    return load_convnet(arrays) if arrays else None


def rough_shape(
    network: ConvNet, octaves: PackedOctaves, start: Array, mean: Array
) -> tuple[Array, Array]:
    """The shape near `start`, and how scattered each point's votes are, in spans."""
    turn, shift = pose(start, mean)
    shape, scatter = _vote(network, octaves, turn, shift, len(mean))
    found_turn, found_shift = pose(shape, mean)
    misframed = (abs(found_turn - turn) / 2 + abs(found_shift - shift)) / abs(turn)
    if misframed > MISFRAMED:
        return _vote(network, octaves, found_turn, found_shift, len(mean))
    if scatter.mean() > SCATTERED:
        shape = (shape + _vote(network, octaves, found_turn, found_shift, len(mean))[0]) * 0.5
    return shape, scatter


@kernel
def _vote(
    network: ConvNet, octaves: PackedOctaves, turn: complex, shift: complex, size: int
) -> tuple[Array, Array]:
    step = turn * (1 / SPAN)
    origin = shift - step * ((SIDE - 1) * (0.5 + 0.5j))
    outputs = respond_to(network, sample(octaves, step, origin, SIDE, SIDE))
    best = np.full(size, -np.inf, np.float32)
    for y in range(len(outputs)):
        for x in range(outputs.shape[1]):
            for i in range(size):
                best[i] = max(best[i], outputs[y, x, i])
    totals, squares, shape = np.zeros(size), np.zeros(size), np.zeros(size, np.complex128)
    for y in range(len(outputs)):
        for x in range(outputs.shape[1]):
            cell = outputs[y, x]
            for i in range(size):
                if cell[i] - best[i] > LEAST_VOTE:
                    weight = np.exp(cell[i] - best[i])
                    place = complex(x + cell[size + i], y + cell[2 * size + i]) * STRIDE
                    totals[i] += weight
                    shape[i] += place * weight
                    squares[i] += (place.real**2 + place.imag**2) * weight
    for i in range(size):
        place = shape[i] * (1 / totals[i])
        shape[i] = origin + step * place
        squares[i] = np.sqrt(max(squares[i] / totals[i] - abs(place) ** 2, 1e-4)) / SPAN
    return shape, squares
