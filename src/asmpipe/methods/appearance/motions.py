"""The ways in which a shape may move: four of pose, then the shape model's modes."""

import numpy as np

from asmpipe.arrays import Array, as_complex
from asmpipe.geometry.similarity import pose
from asmpipe.jit import kernel
from asmpipe.shapes.pca import ShapeModel

POSE = 4  # zoom, roll, and the shifts in x and y


class Motions:
    """An orthonormal basis of small moves, which turn and scale with the shape that makes them."""

    def __init__(self, shape_model: ShapeModel) -> None:
        self._mean = mean = as_complex(shape_model.mean)
        ones = np.ones(len(mean))
        similarity = np.array([mean, 1j * mean, ones, 1j * ones]) / np.sqrt(len(mean))
        self._basis = np.vstack([similarity, as_complex(shape_model.modes)])
        # Shapes that are all alike leave a mode that does not vary.
        self._deviations = np.maximum(shape_model.deviations, 1e-6)
        self.precisions: Array = np.append(np.zeros(POSE), self._deviations**-2)

    def parameters(self, points: Array) -> Array:
        """How far an (n, 2) shape lies along each motion from the mean one in its pose."""
        return _parameters(points, self._mean, self._basis)

    def moved(self, points: Array, amounts: Array) -> Array:
        """An (n, 2) shape after a move of so much along each motion."""
        return _moved(points, amounts, self._mean, self._basis)

    def random(self, count: int, distance: float, rng: np.random.Generator) -> Array:
        """(count, motions) amounts that move a point by about `distance` times the shape's size.

        Half of the squared distance is a change of pose, and half is one of shape.
        """
        spreads = np.append(
            np.full(POSE, POSE**-0.5), self._deviations / np.linalg.norm(self._deviations)
        )
        spreads *= distance * np.sqrt(len(self._mean) / 2)
        return rng.standard_normal((count, len(spreads))) * spreads


@kernel
def _parameters(points: Array, mean: Array, basis: Array) -> Array:
    shape, parameters = points.copy().view(np.complex128)[:, 0], np.zeros(len(basis))
    turn, shift = pose(shape, mean)
    inverse = turn.conjugate() * (1 / abs(turn) ** 2)
    for i in range(len(mean)):
        away = (shape[i] - shift) * inverse - mean[i]
        for k in range(len(basis)):
            parameters[k] += (basis[k, i] * away.conjugate()).real
    return parameters


@kernel
def _moved(points: Array, amounts: Array, mean: Array, basis: Array) -> Array:
    moved = points.copy()
    shape = moved.view(np.complex128)[:, 0]
    turn, _ = pose(shape, mean)
    for k in range(len(basis)):
        for i in range(len(mean)):
            shape[i] += turn * amounts[k] * basis[k, i]
    return moved
