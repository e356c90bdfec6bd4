"""Similarities: a shift, a roll and a zoom.

Points are complex numbers here, so a similarity is z ↦ turn·z + shift.
"""

import numpy as np

from asmpipe.arrays import Array
from asmpipe.jit import kernel


@kernel
def pose(shape: Array, reference: Array) -> tuple[complex, complex]:
    """The turn and shift that take `reference` closest to `shape`. A NaN point takes no part."""
    count, norm, product, total, reference_total = 0, 0.0, 0j, 0j, 0j
    for i in range(len(reference)):
        point, other = shape[i], reference[i]
        if not np.isnan((point + other).real):
            count, total, reference_total = count + 1, total + point, reference_total + other
            product += point * other.conjugate()
            norm += other.real**2 + other.imag**2
    centre, reference_centre = total * (1 / count), reference_total * (1 / count)
    spread = norm - count * abs(reference_centre) ** 2
    turn = (product - total * reference_centre.conjugate()) * (1 / spread)
    if abs(turn) < 1e-12:  # a shape that has collapsed must still be divisible by its turn
        turn = 1e-12 + 0j
    return turn, centre - turn * reference_centre
