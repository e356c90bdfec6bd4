"""The PCA shape model (Marcel eq. 2) and the constrained fit of pose and shape."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from asmpipe.arrays import Array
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
        return _fit(targets, self.mean, self.modes, self.deviations, limit)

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
    size = len(mean)
    centre_x = centre_y = 0.0
    for i in range(size):
        centre_x += targets[i, 0] / size
        centre_y += targets[i, 1] / size
    cos, sin = _turn(mean, targets)
    scale = max(cos * cos + sin * sin, 1e-12)
    residual, shape = np.empty(2 * size), np.empty((size, 2))
    for i in range(size):
        x, y = targets[i, 0] - centre_x, targets[i, 1] - centre_y
        residual[2 * i] = (cos * x + sin * y) / scale - mean[i, 0]
        residual[2 * i + 1] = (cos * y - sin * x) / scale - mean[i, 1]
        shape[i, 0], shape[i, 1] = mean[i, 0], mean[i, 1]
    flat, flat_modes = shape.reshape(2 * size), modes.reshape(len(modes), 2 * size)
    for t in range(len(modes)):
        b = 0.0
        for k in range(2 * size):
            b += flat_modes[t, k] * residual[k]
        b = min(max(b, -limit * deviations[t]), limit * deviations[t])
        for k in range(2 * size):
            flat[k] += b * flat_modes[t, k]
    cos, sin = _turn(shape, targets)
    for i in range(size):
        x, y = shape[i, 0], shape[i, 1]
        shape[i, 0], shape[i, 1] = cos * x - sin * y + centre_x, sin * x + cos * y + centre_y
    return shape


@kernel
def _turn(centred: Array, targets: Array) -> tuple[float, float]:
    """s·cos θ and s·sin θ of the similarity that takes a centred shape closest to `targets`."""
    cos = sin = norm = 0.0
    for i in range(len(centred)):
        cos += centred[i, 0] * targets[i, 0] + centred[i, 1] * targets[i, 1]
        sin += centred[i, 0] * targets[i, 1] - centred[i, 1] * targets[i, 0]
        norm += centred[i, 0] ** 2 + centred[i, 1] ** 2
    return cos / norm, sin / norm
