"""The PCA appearance model: how a description varies between objects at their true shapes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from asmpipe.arrays import Array


@dataclass(frozen=True)
class AppearanceModel:
    """g = mean + Σ cᵢ modes[i] + noise, as in probabilistic PCA.

    `mean` is (D,), and the orthonormal `modes` are (k, D). Each cᵢ is Gaussian with its entry of
    `variances`. Each of the D values also has independent noise of variance `noise`, which is (1,).
    """

    mean: Array
    modes: Array
    variances: Array
    noise: Array

    @classmethod
    def learn(
        cls, descriptions: Array, seen: Array, modes: int, least_noise: float
    ) -> "AppearanceModel":
        """From (N, D) float32 descriptions. A value that is not `seen` counts as the mean one.

        At most half of the directions in the data become modes, so the rest can measure the noise.
        """
        from scipy.linalg import eigh

        count, length = descriptions.shape
        mean = descriptions.mean(axis=0, where=seen)
        centred = descriptions - mean
        centred *= seen
        # There are far fewer objects than values, so the N × N products are the smaller problem.
        products = (centred @ centred.T).astype(float)
        total, most = products.trace(), min(modes, min(count - 1, length) // 2)
        squares, mixtures = eigh(products, subset_by_index=(count - 1 - most, count - 1))
        kept = np.flatnonzero(squares > 1e-6 * total)[::-1][:most]
        squares, mixtures = squares[kept], mixtures[:, kept]
        directions = (mixtures / np.sqrt(squares)).T.astype(np.float32) @ centred
        noise = max((total - squares.sum()) / count / length, least_noise)
        return cls(mean, directions, squares / count, np.array([noise]))

    def cost(self, centred: Array) -> float:
        """|residual|² / noise + Σ cᵢ² / variances[i] at the best c, for a centred description."""
        explained = (self.modes @ centred) ** 2 @ self._shrinkage
        return float(centred @ centred - explained) / self.noise[0]

    def residuals(self, centred: Array) -> Array:
        """What the best c leaves unexplained of (..., D) descriptions minus the mean."""
        return centred - (centred @ self.modes.T * self._shrinkage) @ self.modes

    @cached_property
    def _shrinkage(self) -> Array:
        """The best cᵢ, as a share of a description's projection on its mode."""
        return (self.variances / (self.variances + self.noise)).astype(np.float32)
