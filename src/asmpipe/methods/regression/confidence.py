"""The judge's verdict on a fit: what it means, how it is learnt, and its calibration.

A verdict is the log odds that the fit found a face, the log odds that such a fit is good, and
the logarithm of each point's expected error.
"""

import math

import numpy as np

from asmpipe.arrays import Array
from asmpipe.methods.regression.kernels import pose
from asmpipe.methods.regression.placement import Placement
from asmpipe.shapes.procrustes import as_points
from asmpipe.shapes.schemes import Scheme

GOOD = 0.1  # the largest mean error of a good fit, in eye distances
FOUND, LOST = 0.2, 0.3  # between these, a fit counts neither as on a face nor as off it
TYPICAL_ERROR = 0.05  # what an output of zero stands for
CLUTTER_ODDS = 6.0  # how much more clutter a generous detector offers than calibration does
PRIOR = 3.0  # how many cases' worth of trust calibration puts in the judge as it is


def true_verdict(fitted: Array, truth: Array, placement: Placement, scheme: Scheme) -> Array:
    """Whether `fitted` is found and good, and its errors over `TYPICAL_ERROR`. NaN: no lesson."""
    unit = abs(pose(fitted, placement.mean)[0]) * placement.unit
    errors = np.abs(fitted - truth) / unit
    error = errors[~np.isnan(errors)].mean()
    if error > LOST:
        return np.r_[0.0, 0.0 if math.isfinite(error) else np.nan, np.full(len(errors), np.nan)]
    # As the measures have it: a turned head's eyes are closer, so its fit fails sooner.
    eyes = np.linalg.norm(np.subtract(*scheme.eye_centres(as_points(truth))))
    good = error * unit < GOOD * (unit if np.isnan(eyes) else eyes)
    return np.r_[1.0 if error < FOUND else np.nan, good, errors / TYPICAL_ERROR]


def verdict_slope(outputs: Array, targets: Array) -> Array:
    """Of the cross-entropy of the two chances, and of a Poisson loss, whose optimum is a mean."""
    slopes = (np.exp(np.minimum(outputs, 3)) - targets) * np.float32(2 / outputs.shape[1])
    slopes[:, :2] = _chance(outputs[:, :2]) - targets[:, :2]
    return np.nan_to_num(slopes)


def uncalibrated(points: int) -> Array:
    """The (2, 2 + n) gains and biases that leave a verdict as it is."""
    return np.array([np.ones(2 + points), np.zeros(2 + points)])


def calibration(verdicts: Array, truths: Array) -> Array:
    """The gains and biases that make (N, 2 + n) verdicts on unseen faces match the truth."""
    result = uncalibrated(verdicts.shape[1] - 2)
    for column in range(2):
        known = ~np.isnan(truths[:, column])
        result[:, column] = _platt(verdicts[known, column], truths[known, column])
    result[1, 0] -= math.log(CLUTTER_ODDS)
    result[0, 2:], result[1, 2:] = _error_line(verdicts[:, 2:], truths[:, 2:])
    return result


def score(verdict: Array) -> float:
    """Half for having found a face, and half for having fitted it well."""
    found, good = (0.5 + 0.5 * math.tanh(odds / 2) for odds in verdict[:2].tolist())
    return found * (1 + good) / 2


def _chance(odds: Array) -> Array:
    return 0.5 + 0.5 * np.tanh(odds / 2)


def _platt(odds: Array, outcomes: Array) -> Array:
    """A logistic regression's gain and bias, drawn towards 1 and 0."""
    inputs = np.column_stack([odds, np.ones_like(odds)])
    # This bound on the curvature makes every step a descent, which Newton's own need not be.
    inverse = np.linalg.inv(inputs.T @ inputs / 4 + PRIOR * np.eye(2))
    line = prior = np.array([1.0, 0.0])
    for _ in range(1000):
        slope = inputs.T @ (_chance(inputs @ line) - outcomes) + PRIOR * (line - prior)
        line = line - inverse @ slope
    return line


def _error_line(logs: Array, errors: Array) -> tuple[float, Array]:
    """The gain, and a bias a point, with which exp(gain × `logs` + bias) best predicts `errors`.

    The gain is usually below 1: the judge learnt on faces whose best fits were too good.
    """
    seen = ~np.isnan(errors)

    def line(gain: float) -> tuple[float, float, Array]:
        actual, expected = np.sum(errors, 0, where=seen), np.sum(np.exp(gain * logs), 0, where=seen)
        overall = (actual.sum() + PRIOR) / (expected.sum() + PRIOR)
        # Each point's own ratio is drawn towards that of all, since there may be few faces.
        weight = len(errors) / 8
        biases = np.log((actual + weight * overall) / (expected + weight))
        fitted = gain * logs + biases
        return np.sum(np.exp(fitted) - errors * fitted, where=seen), gain, biases

    return min(map(line, np.linspace(1.2, 0.4, 17)), key=lambda result: result[0])[1:]
