"""Finding shapes whose points are in another order than the rest's."""

import warnings

import numpy as np

from asmpipe.arrays import Array
from asmpipe.shapes.procrustes import align, shape_size

FEWEST_SHAPES = 3
# Above what turned heads and open mouths reach. Both rise for a set that varies more than faces.
FAR = 0.6
REVERSED = 0.6
# A few points of a turned head can be much further from the typical shape than all of them are.
FEW_POINTS = 6
FAR_WITH_FEW = 0.8


def misordered(shapes: Array) -> Array:
    """(N,) bool for (N, n, 2) shapes, of which most are in the right order."""
    if len(shapes) < FEWEST_SHAPES:
        return np.zeros(len(shapes), bool)
    typical = _typical_shape(shapes)
    errors = _misfit(shapes, typical)
    reversals = _reversals(shapes, typical)
    few = (~np.isnan(shapes[..., 0])).sum(axis=1) <= FEW_POINTS
    far = errors > np.maximum(np.where(few, FAR_WITH_FEW, FAR), 3 * np.median(errors))
    return far | (reversals > max(REVERSED, 5 * np.quantile(reversals[~far], 0.85, method="lower")))


def _misfit(shapes: Array, reference: Array) -> Array:
    """The RMS distance left after alignment, over each shape's size: from 0 to 1.

    It is 0 where the two have too few visible points in common to tell.
    """
    common = ~np.isnan(shapes + reference)
    shapes = np.where(common, shapes, np.nan)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        gaps = ((align(reference, shapes) - shapes) ** 2).sum(axis=-1)
        return np.nan_to_num(np.sqrt(np.nanmean(gaps, axis=-1)) / shape_size(shapes))


def _typical_shape(shapes: Array) -> Array:
    """The mean of the half of the shapes nearest to their medoid, which no minority can move."""
    fullest = np.argsort(np.isnan(shapes).sum(axis=(1, 2)), kind="stable")[: len(shapes) // 2 + 1]
    sample = shapes[:: max(len(shapes) // 200, 1)]
    candidates = shapes[fullest[:: max(len(fullest) // 20, 1)]]
    medoid = min(candidates, key=lambda shape: np.median(_misfit(sample, shape)))
    errors = _misfit(shapes, medoid)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        return np.nanmean(align(shapes[errors <= np.median(errors)], medoid), axis=0)


def _reversals(shapes: Array, typical: Array) -> Array:
    """How strongly the step between some two points of each shape runs against the typical one's.

    Two points that have swapped places give the square of their distance, over the shape's size.
    """
    seen, result = ~np.isnan(shapes + typical), np.zeros(len(shapes))
    rows = np.flatnonzero(seen[..., 0].sum(axis=1) >= 3)
    shapes, usual = (np.where(seen[rows], s, np.nan) for s in (shapes[rows], typical))
    usual = align(usual, shapes)
    for row, points, others, visible in zip(rows, shapes, usual, seen[rows, :, 0], strict=True):
        products = points[visible] @ others[visible].T
        products -= products.diagonal().copy()
        result[row] = (products + products.T).max()
    result[rows] /= np.maximum(shape_size(shapes) * shape_size(usual), 1e-12)
    return result
