"""Errors of (..., n, 2) found shapes against true ones.

A hidden true point (NaN) is left out. A missed face (found points all NaN) has infinite errors.
"""

import numpy as np

from asmpipe.arrays import Array
from asmpipe.evaluation.blockwise import blockwise
from asmpipe.shapes.procrustes import shape_size
from asmpipe.shapes.schemes import Scheme

FAILED_POINT_PX = 14.0
FAILED_FIT_PERCENT = 10.0
JESORSKY_SUCCESS = 0.25


def distance(one: Array, other: Array) -> Array:
    """Between (..., 2) points. `np.linalg.norm` is several times slower along so short an axis."""
    return np.sqrt((one[..., 0] - other[..., 0]) ** 2 + (one[..., 1] - other[..., 1]) ** 2)


def point_errors(found: Array, true: Array) -> Array:
    """(..., n) point-to-target distances in pixels, NaN where the true point is hidden."""
    distances = distance(found, true)
    return np.where(np.isnan(distances) & ~np.isnan(true[..., 0]), np.inf, distances)


def visible_mean(values: Array) -> Array:
    with np.errstate(invalid="ignore"):
        return np.nansum(values, axis=-1) / (~np.isnan(values)).sum(axis=-1)


def mean_error(found: Array, true: Array) -> Array:
    """A face's mean point error in pixels. Its mean over faces is E_ave (Le and Vo eq. 7)."""
    return visible_mean(point_errors(found, true))


def mse(found: Array, true: Array) -> Array:
    """The mean square error over a face's 2n coordinates (Marcel eq. 7)."""
    return visible_mean(point_errors(found, true) ** 2) / 2


def eye_distance(eyes: Array) -> Array:
    return distance(eyes[..., 0, :], eyes[..., 1, :])


def eye_errors(found: Array, true_eyes: Array, scheme: Scheme) -> Array:
    """(..., 2) distances from the found eyes' centres to the true ones, both ordered by x."""
    eyes = scheme.eye_centres(found)
    swapped = eyes[..., :1, :1] > eyes[..., 1:, :1]
    return point_errors(np.where(swapped, eyes[..., ::-1, :], eyes), true_eyes)


def jesorsky(found: Array, true_eyes: Array, scheme: Scheme) -> Array:
    """The worse eye's error over the eye distance (Marcel eq. 8)."""
    return eye_errors(found, true_eyes, scheme).max(axis=-1) / eye_distance(true_eyes)


def relative_error(found: Array, true: Array, lengths: Array) -> Array:
    """The mean point error in per cent of `lengths`, from `reference_lengths`."""
    return 100 * mean_error(found, true) / lengths


def reference_lengths(shapes: Array, scheme: Scheme) -> Array:
    """(N,): the distance between the eyes' centres or, with no eyes, the shape's size.

    That size is twice the points' RMS distance from their centroid. Where an eye is hidden, the
    distance is estimated from the size. Fewer than two visible points give NaN.
    """
    sizes = np.full(len(shapes), np.nan)
    annotated = ~np.isnan(shapes).all(axis=(1, 2))
    sizes[annotated] = 2 * blockwise(shape_size, shapes[annotated])
    sizes[sizes == 0] = np.nan
    distances = eye_distance(scheme.eye_centres(shapes))
    known = distances > 0
    if not known.any():
        return sizes
    return np.where(known, distances, sizes * np.median(distances[known] / sizes[known]))


def outer_eye_distances(shapes: Array, scheme: Scheme) -> Array:
    """(N,): between the outer eye corners: the eye points that usually lie furthest apart.

    NaN where a corner is hidden, or the scheme has only the eyes' centres.
    """
    left, right = scheme.eyes or ((), ())
    points = sorted({*left, *right, *scheme.parts().get("eyes", ())})
    one, other = np.array(points, int)[np.array(np.triu_indices(len(points), 1))]
    distances = blockwise(lambda some: distance(some[:, one], some[:, other]), shapes)
    if not left or len(points) < 4 or np.isnan(distances).all():
        return np.full(len(shapes), np.nan)
    outer = distances[:, np.nanargmax(visible_mean(distances.T))]
    return np.where(outer > 0, outer, np.nan)


def box_sizes(shapes: Array) -> Array:
    """(N,): √(width × height) of the box around the visible points. NaN where it is flat."""
    width, height = (
        np.fmax.reduce(shapes[..., axis], axis=1) - np.fmin.reduce(shapes[..., axis], axis=1)
        for axis in (0, 1)
    )
    areas = width * height
    return np.sqrt(np.where(areas > 0, areas, np.nan))


def curve_area(errors: Array) -> Array:
    """Each face's share in the area under the cumulative error curve, up to a failed fit."""
    return np.maximum(1 - errors / FAILED_FIT_PERCENT, 0)


def error_histogram(errors: Array) -> Array:
    """The shares of annotated points in (0, 1], (1, 2] … (13, 14] px, and then beyond."""
    bins = np.ceil(errors[~np.isnan(errors)]).clip(1, FAILED_POINT_PX + 1).astype(int) - 1
    return np.bincount(bins, minlength=int(FAILED_POINT_PX) + 1) / max(len(bins), 1)
