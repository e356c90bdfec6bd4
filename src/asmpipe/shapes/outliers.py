"""Finding shapes whose points are in another order than the rest's."""

import numpy as np

from asmpipe.arrays import Array
from asmpipe.shapes.procrustes import align, shape_size

FEWEST_SHAPES = 3
FAR = 0.55


def misordered(shapes: Array) -> Array:
    """(N,) bool for (N, n, 2) shapes, of which most are in the right order."""
    if len(shapes) < FEWEST_SHAPES:
        return np.zeros(len(shapes), bool)
    errors = _errors(shapes, typical_shape(shapes))
    return errors > max(FAR, 3 * np.median(errors))


def typical_shape(shapes: Array) -> Array:
    """The mean of the half of the shapes nearest to their medoid, which no minority can move."""
    fullest = np.argsort(np.isnan(shapes).sum(axis=(1, 2)), kind="stable")
    sample = shapes[:: max(len(shapes) // 200, 1)]
    candidates = shapes[fullest[: len(shapes) // 2 + 1]][:: max(len(shapes) // 40, 1)]
    medoid = min(candidates, key=lambda shape: np.median(_errors(sample, shape)))
    errors = _errors(shapes, medoid)
    nearest = align(shapes[errors <= np.median(errors)], medoid)
    seen = ~np.isnan(nearest)
    with np.errstate(invalid="ignore"):
        return np.nansum(nearest, axis=0) / seen.sum(axis=0)


def _errors(shapes: Array, reference: Array) -> Array:
    """The RMS distance left after alignment, over each shape's size: from 0 to 1."""
    gaps = ((align(reference, shapes) - shapes) ** 2).sum(axis=-1)
    return np.sqrt(np.nanmean(gaps, axis=-1)) / shape_size(shapes)
