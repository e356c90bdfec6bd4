"""Alignment by translation, rotation and scale. Hidden points (NaN) take no part."""

import numpy as np

from asmpipe.arrays import Array, as_complex, as_points


def shape_size(shapes: Array) -> Array:
    """The root mean square distance of the visible points from their centroid."""
    centred = shapes - np.nanmean(shapes, axis=-2, keepdims=True)
    return np.sqrt(np.nanmean((centred**2).sum(axis=-1), axis=-1))


def align(shapes: Array, targets: Array) -> Array:
    """Move each of `shapes` (..., n, 2) as close to its target as a similarity can."""
    # Not with the `pose` kernel, since loading it would take longer than a small dataset's checks.
    source, target = as_complex(shapes), as_complex(targets)
    seen = ~np.isnan(source + target)

    def mean(values: Array) -> Array:
        return np.where(seen, values, 0).sum(axis=-1, keepdims=True) / seen.sum(-1, keepdims=True)

    with np.errstate(divide="ignore", invalid="ignore"):
        source, centre = source - mean(source), mean(target)
        turn = mean((target - centre) * source.conj()) / mean(source.real**2 + source.imag**2)
        return as_points(np.where(np.abs(turn) < 1e-12, 1e-12, turn) * source + centre)


def filled(shapes: Array, mean: Array) -> Array:
    """`shapes` with each hidden point where `mean`, aligned to the visible ones, has it."""
    return np.where(np.isnan(shapes), align(mean, shapes), shapes)


def generalised_procrustes(shapes: Array) -> tuple[Array, Array]:
    """The mean shape and the (N, n, 2) shapes aligned to it.

    The mean is centred, has a `shape_size` of 1, and keeps the shapes' average orientation.
    """

    def normalised(shape: Array) -> Array:
        centred = shape - np.nanmean(shape, axis=-2, keepdims=True)
        return centred / shape_size(shape)[..., None, None]

    upright = mean = normalised(np.nanmean(normalised(shapes), axis=0))
    for _ in range(100):
        previous = mean
        mean = normalised(align(np.nanmean(align(shapes, mean), axis=0), upright))
        if np.abs(mean - previous).max() < 1e-10:
            break
    return mean, align(shapes, mean)
