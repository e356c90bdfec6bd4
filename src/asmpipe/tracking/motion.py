"""How a face has moved between two frames, measured on its pixels (Lucas and Kanade).

This is far steadier than two fits are, so smoothing along it adds no lag.
"""

from typing import NamedTuple

import numpy as np

from asmpipe.arrays import Array
from asmpipe.geometry.resample import area_means, halve, pack, warp
from asmpipe.jit import kernel

SPAN = 28.0  # pixels of a patch across the face
SIDE, INNER = 56, 28  # of a patch, and of its middle, which is what is matched
ITERATIONS = 3  # at half the size, and then at the whole
# How far a face usually strays from its expected course in a frame: in spans, and in radians.
USUAL_SHIFT, USUAL_TURN = 0.03, 0.015


class Patch(NamedTuple):
    """A small square of a frame: its pixels, their middle in the frame, and their size there."""

    pixels: Array
    centre: complex
    step: float


@kernel
def patch_at(grey: Array, centre: complex, span: float) -> Patch:
    step = span / SPAN
    return Patch(area_means(grey, centre.real, centre.imag, step, SIDE, SIDE), centre, step)


@kernel
def motion(before: Patch, after: Patch, turn: complex) -> tuple[complex, complex, float]:
    """The turn and shift from the one frame to the next, and how alike the patches then are.

    `after` is cut where the face is expected, and `turn` is its expected zoom and roll.
    """
    expected = turn * (before.step / after.step)
    zoom, shift, _ = _match(halve(before.pixels), halve(after.pixels), expected, expected, 0j)
    zoom, shift, likeness = _match(before.pixels, after.pixels, expected, zoom, 2 * shift)
    turn = zoom * (after.step / before.step)
    return turn, after.centre + shift * after.step - turn * before.centre, likeness


@kernel
def _match(
    before: Array, after: Array, expected: complex, turn: complex, shift: complex
) -> tuple[complex, complex, float]:
    """Gauss-Newton steps on the similarity between the patches' middles, in their pixels."""
    side = INNER * len(before) // SIDE
    first, half = (len(before) - side) // 2, (side - 1) / 2
    wanted, contrast = _standard(before[first : first + side, first : first + side].copy())
    slopes = np.empty((4, side * side))
    for y in range(side):
        for x in range(side):
            row, column = first + y, first + x
            dx = (before[row, column + 1] - before[row, column - 1]) * (0.5 / contrast)
            dy = (before[row + 1, column] - before[row - 1, column]) * (0.5 / contrast)
            u, v, k = x - half, y - half, y * side + x
            slopes[0, k], slopes[1, k] = dx, dy
            slopes[2, k], slopes[3, k] = dx * u + dy * v, dy * u - dx * v
    gram = np.zeros((4, 4))
    for a in range(4):
        for b in range(4):
            for k in range(side * side):
                gram[a, b] += slopes[a, k] * slopes[b, k]
    words, likeness = pack(after), 0.0
    for _ in range(ITERATIONS):
        origin = ((len(after) - 1) / 2 - turn * half) * (1 + 1j) + shift
        found, pulls, likeness = (
            _standard(warp(words, turn, origin, side, side))[0],
            np.zeros(4),
            0.0,
        )
        for k in range(side * side):
            likeness += found[k] * wanted[k] / side**2
        for a in range(4):
            for k in range(side * side):
                pulls[a] += slopes[a, k] * (wanted[k] - found[k])
        # The worse the match, the more the expected motion counts.
        noise, away = 8 * (1.001 - likeness), turn - expected
        strays, system = (shift.real, shift.imag, away.real, away.imag), gram.copy()
        for a in range(4):
            trust = noise / (USUAL_SHIFT * side if a < 2 else USUAL_TURN) ** 2
            system[a, a] += trust
            pulls[a] -= trust * strays[a]
        move = _solved(system, pulls)
        shift += turn * complex(move[0], move[1])
        turn *= complex(1 + move[2], move[3])
    return turn, shift, likeness


@kernel
def _standard(image: Array) -> tuple[Array, float]:
    """The pixels in a row, with a mean of 0 and a deviation of 1, and the deviation they had."""
    values, total, squares = image.reshape(-1), 0.0, 0.0
    for value in values:
        total, squares = total + value, squares + float(value) ** 2
    mean = total / len(values)
    deviation = np.sqrt(max(squares / len(values) - mean**2, 1e-4))
    for k in range(len(values)):
        values[k] = (values[k] - mean) / deviation
    return values, deviation


@kernel
def _solved(system: Array, values: Array) -> Array:
    """Gauss-Jordan, in place. numba's own solver would load SciPy's LAPACK for four unknowns."""
    for a in range(len(values)):
        for b in range(len(values)):
            share = (a != b) * system[b, a] / system[a, a]
            values[b] -= share * values[a]
            for c in range(len(values)):
                system[b, c] -= share * system[a, c]
    for a in range(len(values)):
        values[a] /= system[a, a]
    return values
