"""The original ASM (Marcel 2.1): Mahalanobis distance between normalised derivative profiles."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from asmpipe.arrays import Array
from asmpipe.features.view import PYRAMID
from asmpipe.jit import kernel
from asmpipe.methods.active.candidates import Costs, candidate
from asmpipe.methods.active.method import ActiveShapeMethod, ShapeSettings, TrainingFaces
from asmpipe.methods.active.search import StoppingSearch
from asmpipe.methods.base import Between, Weights


@dataclass(frozen=True)
class Settings(ShapeSettings):
    half_length: Annotated[int, Between(1, 20)]  # pixels on either side of the landmark
    ridge: Annotated[float, Between(1e-6, 100)]  # added to each variance, as a share of their mean


class Asm(ActiveShapeMethod):
    Settings = Settings
    Search = StoppingSearch
    images = (PYRAMID,)

    def learn(self, faces: TrainingFaces, rng: np.random.Generator) -> Weights:
        half = self.settings.half_length
        gradients = np.array([derivatives(f.images[0], f.points, f.normals, half) for f in faces])
        profiles = gradients / (np.abs(gradients).sum(axis=2, keepdims=True) + FLAT)
        means, precisions = [], []
        for landmark, visible in enumerate(faces.visible.T):
            seen = profiles[visible, landmark].astype(float)
            covariance = np.cov(seen.T, bias=True)
            ridge = self.settings.ridge * covariance.diagonal().mean() + 1e-9
            means.append(seen.mean(axis=0))
            precisions.append(np.linalg.inv(covariance + ridge * np.eye(2 * half)))
        return {"mean": np.array(means, np.float32), "precision": np.array(precisions, np.float32)}

    def costs(self, weights: Weights, images: Sequence[Array], level: int) -> Costs:
        grey, mean, precision = images[0], weights["mean"], weights["precision"]
        half = self.settings.half_length
        return lambda points, normals, reach: mahalanobis(
            derivatives(grey, points, normals, half + reach), mean, precision
        )


METHOD = Asm
FLAT = np.float32(1e-3)  # keeps a flat profile's normalisation finite


@kernel
def derivatives(grey: Array, points: Array, normals: Array, half: int) -> Array:
    """(n, 2 × half) differences between bilinear samples, a pixel apart along each normal."""
    gradients = np.empty((len(points), 2 * half), np.float32)
    last = len(grey) - 1.001
    for i in range(len(points)):
        previous = 0.0
        for k in range(2 * half + 1):
            x, y = candidate(points, normals, i, 0, k, half, False)
            x, y = min(max(x, 0.0), last), min(max(y, 0.0), last)
            left, top = np.uint32(x), np.uint32(y)
            right, bottom = np.uint32(left + 1), np.uint32(top + 1)
            upper, lower = np.float64(grey[top, left]), np.float64(grey[bottom, left])
            upper += (x - left) * (grey[top, right] - upper)
            lower += (x - left) * (grey[bottom, right] - lower)
            value = upper + (y - top) * (lower - upper)
            if k:
                gradients[i, k - 1] = value - previous
            previous = value
    return gradients


@kernel
def mahalanobis(gradients: Array, mean: Array, precision: Array) -> Array:
    """The distance from the mean of each stretch of `gradients`, divided by its absolute sum."""
    length = mean.shape[1]
    costs = np.empty((len(gradients), gradients.shape[1] - length + 1), np.float32)
    residual = np.empty(length, np.float32)
    for i in range(len(gradients)):
        for k in range(costs.shape[1]):
            stretch, total = gradients[i, k:], FLAT
            for a in range(length):
                total += abs(stretch[a])
            for a in range(length):
                residual[a] = stretch[a] / total - mean[i, a]
            cost = np.float32(0)
            for a in range(length):
                for b in range(length):
                    cost += residual[a] * precision[i, a, b] * residual[b]
            costs[i, k] = cost
    return costs
