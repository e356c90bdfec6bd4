"""The judge's verdict on a fit: what it means, and how it is learnt.

A verdict is the log odds that the fit found a face, the log odds that such a fit is good, and
the logarithm of each point's expected error.
"""

import math

import numpy as np

from asmpipe.arrays import Array, as_points, logistic
from asmpipe.geometry.similarity import pose
from asmpipe.methods.regression.placement import Placement
from asmpipe.shapes.schemes import Scheme

GOOD = 0.1  # the largest mean error of a good fit, in eye distances
FOUND, LOST = 0.2, 0.3  # between these, a fit counts neither as on a face nor as off it
TYPICAL_ERROR = 0.05  # what an output of zero stands for
USUAL_DOUBT = 0.02  # in spans


def true_verdict(fitted: Array, truth: Array, placement: Placement, scheme: Scheme) -> Array:
    """Whether `fitted` is found and good, and its errors over `TYPICAL_ERROR`.

    NaN marks what there is nothing to learn from.
    """
    unit = abs(pose(fitted, placement.mean)[0]) * placement.unit
    errors = np.abs(fitted - truth) / unit
    error = errors[~np.isnan(errors)].mean()
    if error > LOST:
        return np.r_[0.0, 0.0 if math.isfinite(error) else np.nan, np.full(len(errors), np.nan)]
    # As the measures have it: a turned head's eyes are closer, so its fit fails sooner.
    eyes = np.linalg.norm(np.subtract(*scheme.eye_centres(as_points(truth))))
    good = error * unit < GOOD * (unit if np.isnan(eyes) else eyes)
    return np.r_[1.0 if error < FOUND else np.nan, good, errors / TYPICAL_ERROR]


def verdict_gradient(outputs: Array, targets: Array) -> Array:
    """Of the cross-entropy of the two chances, and of a Poisson loss, whose optimum is a mean."""
    gradients = (np.exp(np.minimum(outputs, 3)) - targets) * np.float32(2 / outputs.shape[1])
    gradients[:, :2] = logistic(outputs[:, :2]) - targets[:, :2]
    return np.nan_to_num(gradients)


def evidence(outputs: Array, *doubts: Array) -> Array:
    """(2 + d, 2 + n): what calibration weighs for each part of a verdict.

    That is the judge's output, a constant, and the logarithm of each of d further doubts about
    the points. The two chances take a doubt's mean over the points.
    """
    rows = np.ones((2 + len(doubts), len(outputs)))
    rows[0] = outputs
    for row, doubt in zip(rows[2:], doubts, strict=True):
        row[:2], row[2:] = doubt.sum() / len(doubt), doubt
        np.log(row / USUAL_DOUBT + 0.2, out=row)
    return rows


def uncalibrated(points: int) -> Array:
    """The (2, 2 + n) weights of the evidence that leave the judge's verdict as it is."""
    return np.array([np.ones(2 + points), np.zeros(2 + points)])


def score(verdict: Array) -> float:
    """Half for having found a face, and half for having fitted it well."""
    found, good = logistic(verdict[:2]).tolist()
    return found * (1 + good) / 2
