"""A Kalman filter for each landmark, which trusts a fit as far as the fit trusts itself."""

import numpy as np

from asmpipe.arrays import Array
from asmpipe.jit import kernel

DRIFT = 0.0016  # in spans: how far a landmark usually moves on the face in a frame
REACH = 0.05  # in spans: landmarks this near each other move together
SURPRISE = 3.0  # a move whose square is over so many times the expected one is followed at once
FIRST_NOISE, NOISE_MEMORY = 0.2, 0.9


class Smoother:
    """One face's filter. Shapes are complex.

    Part of a fit's expected error is the same in every frame, and cannot be averaged away. The
    share that changes from frame to frame is learnt as the frames go by.
    """

    def __init__(self, shape: Array, span: float, expected_errors: Array) -> None:
        nearness = np.exp(-0.5 * np.abs((shape - shape[:, None]) / (REACH * span)) ** 2)
        self._nearness = nearness / nearness.sum(axis=1, keepdims=True)
        self._noise, self._variances = FIRST_NOISE, (FIRST_NOISE * expected_errors) ** 2

    def update(self, predicted: Array, fitted: Array, span: float, expected_errors: Array) -> Array:
        shape, self._noise = _update(
            predicted, fitted, span, expected_errors, self._nearness, self._variances, self._noise
        )
        return shape


@kernel
def _update(
    predicted: Array,
    fitted: Array,
    span: float,
    expected_errors: Array,
    nearness: Array,
    variances: Array,
    noise: float,
) -> tuple[Array, float]:
    shape, logs = predicted.copy(), 0.0
    for i in range(len(shape)):
        move, together = fitted[i] - predicted[i], 0j
        for j in range(len(shape)):
            together += (fitted[j] - predicted[j]) * nearness[i, j]
        own, measured = move.real**2 + move.imag**2, (noise * expected_errors[i]) ** 2
        # A blink moves a lid against its neighbour, so a point's own move counts as well.
        square = max(together.real**2 + together.imag**2, 0.6 * own)
        variance = variances[i] + (DRIFT * span) ** 2
        variance += max(square - SURPRISE * (variance + measured), 0.0)
        gain = variance / (variance + measured)
        shape[i] += move * gain
        variances[i] = variance * (1 - gain)
        logs += np.log(own / expected_errors[i] ** 2 + 1e-4)
    # A geometric mean, which a few moving points barely raise, and one wild frame only a little.
    seen = min(np.exp(logs / (2 * len(shape))), 3 * noise)
    return shape, NOISE_MEMORY * noise + (1 - NOISE_MEMORY) * seen
