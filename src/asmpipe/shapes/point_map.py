"""A learned linear map from the points of one scheme to those of another. Shapes are complex."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from asmpipe.arrays import Array, as_complex, as_points
from asmpipe.geometry.similarity import pose

REACHES = (0.1, 0.4, 1.6)  # how far around itself a point drags others, in the shape's radii
RIDGES = np.geomspace(0.01, 1000, 11)  # as shares of the mean variance of a coordinate
FOLDS = 5
SAME = 0.06  # in radii: two mean shapes whose points are this close on average have one scheme


@dataclass(frozen=True)
class PointMap:
    """The mean shapes `source` and `target` share a frame. `matrix` maps deviations from them."""

    source: Array  # (m,)
    target: Array  # (n,)
    matrix: Array  # (2m, 2n)

    @classmethod
    def learn(cls, sources: Array, targets: Array, frame: Array) -> "PointMap":
        """From (N, m) shapes and their (N, n) twins. `frame` is a mean shape of the sources.

        A point follows its neighbours or, between like schemes, stays as it is. A ridge regression
        corrects that as far as cross-validation bears out.
        """
        turns, shifts = np.array([pose(shape, frame) for shape in sources]).T[..., None]
        sources, targets = (sources - shifts) / turns, (targets - shifts) / turns
        source, target = sources.mean(axis=0), targets.mean(axis=0)
        if len(source) == len(target) and np.abs(target - source).mean() < SAME * _radius(source):
            target, neighbours = source, np.eye(len(source))
        else:
            neighbours = _interpolation(source, target)
        following = np.kron(neighbours.T, np.eye(2))
        inputs = (sources - source).view(float)
        misses = (targets - target).view(float) - inputs @ following
        # An offset is as likely as a dependence on all the points together.
        constant = np.sqrt(inputs.var(axis=0).sum() / 2)
        fitted = _ridge_regression(np.insert(inputs, 0, constant, axis=1), misses)
        return cls(source, target + (constant * fitted[0]).view(complex), following + fitted[1:])

    def __call__(self, shape: Array) -> Array:
        turn, shift = pose(shape, self.source)
        deviation = (shape - shift) / turn - self.source
        return (self.target + (deviation.view(float) @ self.matrix).view(complex)) * turn + shift

    def arrays(self) -> dict[str, Array]:
        means = {"source": as_points(self.source), "target": as_points(self.target)}
        return means | {"matrix": self.matrix}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> "PointMap":
        return cls(as_complex(arrays["source"]), as_complex(arrays["target"]), arrays["matrix"])


def _radius(shape: Array) -> float:
    return np.abs(shape - shape.mean()).mean()


def _interpolation(known: Array, wanted: Array) -> Array:
    """(n, m) weights that carry values from the m `known` places smoothly to the n `wanted`."""

    def covariance(places: Array) -> Array:
        distances = np.abs(places[:, None] - known) / _radius(known)
        return np.exp(-0.5 * (distances[..., None] / REACHES) ** 2) @ REACHES

    return np.linalg.solve(covariance(known) + 0.01 * np.eye(len(known)), covariance(wanted).T).T


def _ridge_regression(inputs: Array, outputs: Array) -> Array:
    """A fold is a run of rows, since one person's images usually follow each other."""

    def fitted(rows: Array) -> Array:
        """A matrix for each of the ridges."""
        variances, axes = np.linalg.eigh(inputs[rows].T @ inputs[rows])
        along = axes.T @ (inputs[rows].T @ outputs[rows])
        damped = variances + RIDGES[:, None] * variances.mean() + 1e-12
        return axes @ (along / damped[..., None])

    errors = np.zeros(len(RIDGES))
    folds = np.arange(len(inputs)) * FOLDS // len(inputs)
    for fold in np.unique(folds):
        held = folds == fold
        misses = inputs[held] @ fitted(~held) - outputs[held]
        errors += np.abs(misses.view(complex)).sum(axis=(1, 2))
    return fitted(folds >= 0)[errors.argmin()]
