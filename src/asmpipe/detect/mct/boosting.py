"""Boosting of lookup tables over census codes."""

from functools import reduce

import numpy as np

from asmpipe.arrays import Array, logistic
from asmpipe.detect.mct.census import CODES
from asmpipe.jit import kernel

PASSES = 4  # the first chooses the positions, and the others go over their tables again
PRIOR = 30.0  # the weight of examples that a table's entry needs before it moves freely
BIT_KINSHIP = 0.1  # how much a code learns from one that differs by a bit: most codes are rare
SEARCHED = 2000  # positions tried in a whole stage, though never under 6 for a table


def boost(
    faces: Array, others: Array, scores: Array, size: int, rate: float, random: np.random.Generator
) -> tuple[Array, Array]:
    """`size` positions and their (size, CODES) tables of log odds, to tell `faces` from `others`.

    Both are (k, codes) windows, which are not copied if they are in Fortran order. `scores` holds
    the log odds so far of the one, then of the other. Each round is the share `rate` of a Newton
    step on the logistic loss, with the two classes weighted alike.
    """
    face_codes, other_codes = np.ascontiguousarray(faces.T), np.ascontiguousarray(others.T)
    split = len(faces)
    is_face = np.arange(len(scores)) < split
    weights = np.where(is_face, 1, len(faces) / len(others)).astype(np.float32)
    # Earlier stages' log odds were against easier examples, so they start off centre.
    border = (np.quantile(scores[:split], 0.1) + np.quantile(scores[split:], 0.9)) / 2
    scores = (scores - border).astype(np.float32)
    kinship = reduce(np.kron, [np.array([[1, BIT_KINSHIP], [BIT_KINSHIP, 1]], np.float32)] * 9)

    positions, tables = np.full(size, -1, np.int32), np.zeros((size, CODES))
    for t in list(range(size)) * PASSES:
        tried = positions[t : t + 1]
        if tried[0] < 0:
            unused = np.setdiff1d(np.arange(len(face_codes), dtype=np.int32), positions)
            tried = random.permutation(unused)[: max(SEARCHED // size, 6)]
        chance = logistic(scores)
        gradient, hessian = weights * (is_face - chance), weights * chance * (1 - chance)
        sums = _sum_by_code(face_codes, tried, gradient[:split], hessian[:split])
        gradients, hessians = sums + _sum_by_code(
            other_codes, tried, gradient[split:], hessian[split:]
        )
        steps = (gradients @ kinship) / (hessians @ kinship + PRIOR)
        best = (steps * (gradients - steps * hessians / 2)).sum(axis=1).argmax()
        positions[t], step = tried[best], rate * steps[best]
        tables[t] += step
        scores[:split] += step.take(face_codes[positions[t]])
        scores[split:] += step.take(other_codes[positions[t]])
    return positions, tables


@kernel
def _sum_by_code(codes: Array, positions: Array, a: Array, b: Array) -> Array:
    """(2, positions, CODES): `a` and `b` summed over the examples with each code."""
    sums = np.zeros((2, len(positions), CODES), np.float32)
    for p in range(len(positions)):
        row, sum_a, sum_b = codes[positions[p]], sums[0, p], sums[1, p]
        for k in range(len(row)):
            sum_a[row[k]] += a[k]
            sum_b[row[k]] += b[k]
    return sums
