"""Array names used throughout. Coordinates are (x, y), 0-based, at pixel centres."""

from typing import Any

import numpy as np

Array = np.ndarray[Any, Any]

Box = tuple[float, float, float, float]
"""(x, y, width, height), where (x, y) is the top left pixel inside the box."""


def as_complex(shapes: Array) -> Array:
    return shapes[..., 0] + 1j * shapes[..., 1]


def as_points(numbers: Array) -> Array:
    return np.stack([numbers.real, numbers.imag], axis=-1)


def logistic(log_odds: Array) -> Array:
    """The probability. As a hyperbolic tangent it cannot overflow."""
    return 0.5 + 0.5 * np.tanh(log_odds / 2)
