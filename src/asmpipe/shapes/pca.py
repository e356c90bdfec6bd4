"""The PCA shape model (Marcel eq. 2) and the constrained fit of pose and shape."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from asmpipe.arrays import Array
from asmpipe.geometry.similarity import pose
from asmpipe.jit import kernel
from asmpipe.shapes.procrustes import align, generalised_procrustes


@dataclass(frozen=True)
class ShapeModel:
    """x = mean + Σ bᵢ modes[i], with `mean` (n, 2), orthonormal `modes` (t, n, 2) and √λ (t,)."""

    mean: Array
    modes: Array
    deviations: Array

    @classmethod
    def learn(cls, shapes: Array, variance: float) -> "ShapeModel":
        """Keep the fewest modes that explain the share `variance` of (N, n, 2) shapes."""
        mean, aligned = generalised_procrustes(complete(shapes))
        # In the mean's tangent space the modes are orthogonal to every change of pose.
        aligned *= (mean**2).sum() / (aligned * mean).sum(axis=(1, 2), keepdims=True)
        residuals = (aligned - mean).reshape(len(shapes), -1)
        _, singular, modes = np.linalg.svd(residuals, full_matrices=False)
        explained = np.cumsum(singular**2)
        kept = int(np.searchsorted(explained, variance * explained[-1] * (1 - 1e-12))) + 1
        deviations = singular[:kept] / np.sqrt(max(len(shapes) - 1, 1))
        return cls(mean, modes[:kept].reshape(kept, -1, 2).copy(), deviations)

    def fit(self, targets: Array, limit: float) -> Array:
        """The shape closest to (n, 2) `targets` whose every |bᵢ| is at most `limit` × √λᵢ."""
        return _fit(np.ascontiguousarray(targets), self.mean, self.modes, self.deviations, limit)

    def arrays(self) -> dict[str, Array]:
        return {f"shape/{name}": array for name, array in vars(self).items()}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> "ShapeModel":
        return cls(arrays["shape/mean"], arrays["shape/modes"], arrays["shape/deviations"])


def complete(shapes: Array) -> Array:
    """(N, n, 2) shapes with each hidden point put where the visible ones predict it."""
    hidden = np.isnan(shapes)
    if not hidden.any():
        return shapes
    mean, aligned = generalised_procrustes(shapes)
    missing = hidden.reshape(len(shapes), -1)
    residuals = np.nan_to_num(aligned - mean).reshape(missing.shape)
    for _ in range(5):
        covariance = residuals.T @ residuals / len(shapes)
        covariance += np.eye(len(covariance)) * (0.05 * covariance.diagonal().mean() + 1e-12)
        for residual, gap in zip(residuals, missing, strict=True):
            if gap.any():
                known = np.linalg.solve(covariance[np.ix_(~gap, ~gap)], residual[~gap])
                residual[gap] = covariance[np.ix_(gap, ~gap)] @ known
    return np.where(hidden, align(mean + residuals.reshape(shapes.shape), shapes), shapes)


@kernel
def _fit(targets: Array, mean: Array, modes: Array, deviations: Array, limit: float) -> Array:
    """Cootes's alternation of pose and shape, which the tangent space settles in one pass."""
    size, shape = len(mean), mean.copy()
    wanted, points = targets.view(np.complex128)[:, 0], shape.view(np.complex128)[:, 0]
    turn, shift = pose(wanted, points)
    residual, inverse = np.empty(2 * size), turn.conjugate() * (1 / abs(turn) ** 2)
    for i in range(size):
        away = (wanted[i] - shift) * inverse - points[i]
        residual[2 * i], residual[2 * i + 1] = away.real, away.imag
    flat, flat_modes = shape.reshape(2 * size), modes.reshape(len(modes), 2 * size)
    for t in range(len(modes)):
        b = 0.0
        for k in range(2 * size):
            b += flat_modes[t, k] * residual[k]
        b = min(max(b, -limit * deviations[t]), limit * deviations[t])
        for k in range(2 * size):
            flat[k] += b * flat_modes[t, k]
    turn, shift = pose(wanted, points)
    for i in range(size):
        points[i] = points[i] * turn + shift
    return shape
