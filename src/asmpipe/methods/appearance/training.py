"""What one level learns: the appearance model, and how the description changes as a shape moves."""

import math
from collections.abc import Iterable

import numpy as np

from asmpipe.arrays import Array
from asmpipe.methods.appearance.description import Description
from asmpipe.methods.appearance.motions import Motions
from asmpipe.methods.appearance.pca import AppearanceModel

MOVES_PER_MOTION = 20  # at least, over all objects: the Jacobian is a regression on them
# A tiny set shows almost no noise, so it is at least this share of the variance that moves cause.
LEAST_NOISE = 0.05


def learn_level(
    description: Description,
    images: Iterable[Array],
    shapes: Array,
    visible: Array,
    motions: Motions,
    distance: float,
    modes: int,
    rng: np.random.Generator,
) -> tuple[AppearanceModel, Array]:
    """The model and the (motions, D) mean Jacobian, from (N, n, 2) shapes in their `images`.

    As in Cootes's AAM, the Jacobian is measured once, by displacing the true shapes. Each random
    move of about `distance` is made both ways, so the object's own appearance cancels.
    """
    seen = np.array([each[description.landmarks].all(axis=1) for each in visible])
    # A value that no object shows is learned from the estimated places of the hidden points.
    seen |= ~seen.any(axis=0)
    size = len(motions.precisions)
    moves_each = math.ceil(MOVES_PER_MOTION * size / len(shapes))

    at_truth = np.empty(seen.shape, np.float32)
    squares, products = np.zeros((size, size)), np.zeros((size, seen.shape[1]), np.float32)
    for index, (image, shape) in enumerate(zip(images, shapes, strict=True)):
        at_truth[index] = description.read(image, shape)
        moves = motions.random(moves_each, distance, rng)
        ahead, behind = (
            np.array([description.read(image, motions.moved(shape, move)) for move in way])
            for way in (moves, -moves)
        )
        squares += moves.T @ moves
        products += moves.T.astype(np.float32) @ ((ahead - behind) * seen[index] / 2)
    jacobian = np.linalg.solve(squares, products) / seen.mean(axis=0)

    caused = ((squares @ jacobian) * jacobian).sum(axis=0).mean() / (moves_each * len(shapes))
    model = AppearanceModel.learn(at_truth, seen, modes, LEAST_NOISE * caused + 1e-12)
    return model, jacobian.astype(np.float32)
