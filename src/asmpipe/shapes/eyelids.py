"""How far the eyes are open, for schemes that outline them."""

import numpy as np

from asmpipe.arrays import Array
from asmpipe.geometry.similarity import pose
from asmpipe.shapes.schemes import Scheme

SHUT = 0.25  # of the usual gap: what is left between the lids' landmarks when they touch


def eye_outlines(scheme: Scheme, mean: Array) -> list[list[int]]:
    """The closed contours around the image-left and the image-right eye, if both have one."""
    closed = [list(c.points) for c in scheme.contours if c.closed and len(c.points) >= 4]
    if scheme.eyes is None or not closed:
        return []
    eyes = np.array([mean[list(eye)].mean() for eye in scheme.eyes])
    apart = np.abs(eyes[:, None] - [mean[outline].mean() for outline in closed])
    near = apart.min(axis=1).max() < 0.1 * abs(eyes[1] - eyes[0])
    return [closed[k] for k in apart.argmin(axis=1)] if near else []


def eye_openness(shape: Array, mean: Array, outlines: list[list[int]]) -> tuple[float, float]:
    """0 for a shut eye, and 1 for one as open as in the `mean`. Both shapes are complex.

    Gaps are measured against the face's height, which a turn of the head does not change.
    """
    upright = shape / pose(shape, mean)[0]
    scale = float(upright.imag.std() / mean.imag.std())
    left, right = (_gap(upright[outline]) / _gap(mean[outline]) / scale for outline in outlines)
    return max(left - SHUT, 0) / (1 - SHUT), max(right - SHUT, 0) / (1 - SHUT)


def _gap(outline: Array) -> float:
    """The area over the width. Its sign says which way round the outline runs."""
    area = np.sum((outline.conj() * np.roll(outline, -1)).imag) / 2
    return float(area / (np.abs(outline - outline[:, None]).max() + 1e-12))
