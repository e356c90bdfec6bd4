"""Signs that a tool's predictions follow another convention than the annotations."""

import warnings

import numpy as np

from asmpipe.arrays import Array
from asmpipe.evaluation.blockwise import blockwise
from asmpipe.evaluation.metrics import mean_error
from asmpipe.problems import listed
from asmpipe.shapes.procrustes import shape_size
from asmpipe.shapes.schemes import Scheme

PIXEL = (0.6, 1.4)  # the range of a usual offset that counts as one pixel
ELSEWHERE = 0.3  # a point's usual offset over the shape's size, beyond which it is another point


def suspicion(found: Array, true: Array, scheme: Scheme) -> str | None:
    """Words that complete "The predictions look …", from (N, n, 2) shapes. Nothing is corrected."""
    errors = blockwise(mean_error, found, true)
    if not (measured := np.isfinite(errors)).any():
        return None
    if mirror := list(scheme.mirror or ()):
        swapped = blockwise(lambda some, own: mean_error(some[:, mirror], own), found, true)
        if np.median(swapped[measured]) < np.median(errors[measured]) / 2:
            return "mirrored: they fit far better with left and right swapped"
    offsets = found - true
    offsets[~measured] = np.nan
    # A point that no face shows has no median, and a shape with one point has no size.
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        sizes = blockwise(shape_size, true)
        sizes[sizes == 0] = np.nan
        usual = np.nanmedian(offsets / sizes[:, None, None], axis=0)
    if len(strays := np.flatnonzero(np.linalg.norm(usual, axis=1) > ELSEWHERE)):
        names = listed(scheme.point_names()[point] for point in strays)
        return f"as if in another scheme or order: points {names} usually lie elsewhere"
    x, y = (np.nanmedian(offsets[..., axis]) for axis in (0, 1))
    if x * y > 0 and all(PIXEL[0] < abs(each) < PIXEL[1] for each in (x, y)):
        return (
            f"shifted by a pixel, {x:+.2f} in x and {y:+.2f} in y. A .pts file counts pixels "
            "from 1, and a CSV file from 0"
        )
    return None
