"""Fitting a shape model to targets of which some are wrong, by expectation maximisation.

A right target is the model's point plus Gaussian noise. A wrong one may lie anywhere in the window
that was searched. The E step gives each target the probability that it is right. The M step
refits the shape and the noise with those weights.
"""

from collections.abc import Callable

import numpy as np

from asmpipe.arrays import Array
from asmpipe.jit import kernel

ROUNDING = 1 / 12  # the variance of a target that is right to the nearest pixel


def robust_fit(
    fit: Callable[[Array], Array], targets: Array, wrong: float, area: float, steps: int
) -> tuple[Array, Array]:
    """The (n, 2) shape, and the (n,) weights that it was fitted with.

    `fit` gives the model's shape closest to any points. `wrong` is the share of the targets that
    is expected to be wrong, and `area` that of the window, in square pixels.
    """
    shape, weights = fit(targets), np.ones(len(targets))
    for _ in range(steps):
        weights = _probabilities(targets - shape, weights, wrong, area)
        # A wrong target says nothing, so the shape's own point stands in for it. This lowers the
        # weighted squares, and needs only the plain fit.
        shape = fit(shape + weights[:, None] * (targets - shape))
    return shape, weights


@kernel
def _probabilities(residuals: Array, weights: Array, wrong: float, area: float) -> Array:
    """That each target is right, with the noise that the last `weights` give."""
    squares, spread, count = np.empty(len(weights)), 0.0, 1e-9
    for i in range(len(weights)):
        squares[i] = residuals[i, 0] ** 2 + residuals[i, 1] ** 2
        spread, count = spread + weights[i] * squares[i], count + weights[i]
    variance, probabilities = max(spread / (2 * count), ROUNDING), np.empty(len(weights))
    for i in range(len(weights)):
        right = (1 - wrong) * np.exp(-squares[i] / (2 * variance)) / (2 * np.pi * variance)
        probabilities[i] = right / (right + wrong / area) if wrong else 1.0
    return probabilities
