"""Heads turned further to the side, as the training shapes themselves show a turn."""

import numpy as np

from asmpipe.arrays import Array, as_complex, as_points
from asmpipe.geometry.similarity import pose
from asmpipe.shapes.procrustes import generalised_procrustes

FURTHER = (0.4, 1.5)  # how much further a head turns, in deviations of the training set's turns
FURTHEST = 3.1


class Turning:
    """The shape as a parabola in the head's turn, learnt from (N, n) complete complex shapes.

    The turn is measured along the main direction in which shapes differ from their mirror images.
    """

    def __init__(self, shapes: Array, mirror: Array) -> None:
        both = np.concatenate([shapes, -shapes[:, mirror].conj()])
        mean, aligned = generalised_procrustes(as_points(both))
        self._mean, self._shapes = as_complex(mean), shapes
        own, mirrored = np.split(aligned.reshape(len(both), -1), 2)
        turns = np.linalg.svd(own - mirrored, full_matrices=False)[0][:, 0]
        self.turns: Array = turns * np.sqrt(len(turns))  # in deviations
        powers = np.vander(np.append(self.turns, -self.turns), 3)
        self._parabola = np.linalg.lstsq(powers, as_complex(aligned), rcond=None)[0]

    def further(self, row: int, random: np.random.Generator) -> tuple[Array, Array]:
        """That shape with its head turned further, and how near each point is to the camera."""
        now = self.turns[row]
        then = np.copysign(max(min(abs(now) + random.uniform(*FURTHER), FURTHEST), abs(now)), now)
        change = np.diff(np.vander([now, then], 3), axis=0)[0] @ self._parabola
        # The points that stand out towards the camera swing the furthest.
        swings = self._parabola[1].real
        nearness = swings * np.sign(swings[np.abs(self._mean.real).argsort()[:5]].sum())
        return self._shapes[row] + pose(self._shapes[row], self._mean)[0] * change, nearness
