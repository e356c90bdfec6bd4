"""Calibration of the judge's verdicts, on faces that it has not seen."""

import math

import numpy as np
from sklearn.linear_model import LogisticRegression, PoissonRegressor

from asmpipe.arrays import Array, logistic

CLUTTER_ODDS = 6.0  # how much more clutter a generous detector offers than calibration does
PRIOR = 13.0  # how many cases' worth of trust calibration puts in the judge as it is


def calibration(evidence: Array, truths: Array) -> Array:
    """The (rows, 2 + n) weights with which (N, rows, 2 + n) evidence best predicts the truths."""
    chances = [_logistic(evidence[..., column], truths[:, column]) for column in range(2)]
    weights = np.column_stack([*chances, _poisson(evidence[..., 2:], truths[:, 2:])])
    weights[1, 0] -= math.log(CLUTTER_ODDS)
    return weights


def _logistic(evidence: Array, outcomes: Array) -> Array:
    """A few faces may hold no failure, so the judge's own chances join in as outcomes."""
    odds = np.linspace(-6, 6, 13)
    trusted = np.zeros((len(odds), evidence.shape[1]))
    trusted[:, 0], trusted[:, 1] = odds, 1
    known = ~np.isnan(outcomes)
    inputs = np.vstack([evidence[known], trusted, trusted])
    labels = np.concatenate([outcomes[known], np.ones(len(odds)), np.zeros(len(odds))])
    shares = np.concatenate([logistic(odds), logistic(-odds)]) * PRIOR / len(odds)
    regression = LogisticRegression(C=100, fit_intercept=False)
    return regression.fit(inputs, labels, np.append(np.ones(known.sum()), shares)).coef_[0]


def _poisson(evidence: Array, errors: Array) -> Array:
    """One line in the logarithm for all the points, and then an offset for each.

    Its slope is usually below 1: the judge learnt on faces whose best fits were too good.
    """
    seen, by_point = ~np.isnan(errors), evidence.transpose(0, 2, 1)
    line = np.eye(evidence.shape[1])[0]
    if seen.any():
        line = (
            PoissonRegressor(alpha=1e-3, fit_intercept=False)
            .fit(by_point[seen], errors[seen])
            .coef_
        )
    actual, expected = (np.sum(each, 0, where=seen) for each in (errors, np.exp(by_point @ line)))
    # Each point's own ratio is drawn towards 1, since there may be few faces.
    weight = len(errors) / 8
    weights = np.repeat(line[:, None], errors.shape[1], axis=1)
    weights[1] += np.log((actual + weight) / (expected + weight))
    return weights
