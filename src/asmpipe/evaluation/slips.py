"""Annotations that are probably wrong: far from a fit that there is reason to trust.

A large error alone is more often the model's. So a point is suspect only if the rest of its shape
fits, and a whole shape only if the model is sure of its fit or another model repeats it.
"""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from asmpipe.arrays import Array
from asmpipe.datasets.faces import HELD_OUT
from asmpipe.evaluation.fits import Fits, joined
from asmpipe.evaluation.summary import Summary
from asmpipe.shapes.procrustes import shape_size
from asmpipe.shapes.schemes import Scheme

FAR = 5.0  # a suspect label is this many times as far from the fit as is usual
LEAST_DISTANCE = 0.08  # and at least this share of the shape's size, however exact the model is
STRAY, SWAPPED, MIRRORED, ELSEWHERE = "stray", "swapped", "mirrored", "all off"


@dataclass(frozen=True)
class Slip:
    row: int  # into `Dataset.faces`
    found: Array  # (n, 2): the best model's fit
    kind: str
    points: tuple[int, ...]  # the suspect ones. None are singled out if the whole shape is wrong
    distance: float  # in pixels: of the furthest suspect point, or the whole shape's median
    ratio: float  # of that distance to the usual one


def held_out_fits(summary: Summary, method: str) -> Fits | None:
    """Of the lit faces that it did not train on, each once: under the first seed."""
    parts = [vars(each.fits) for split in HELD_OUT if (each := summary.get(method, split))]
    return Fits(**joined(parts))[:: summary.seeds] if parts else None


def likely_slips(summary: Summary) -> tuple[list[Slip], int]:
    """The likeliest first, and how many faces were checked."""
    dataset, best = summary.run.dataset, held_out_fits(summary, summary.best)
    if best is None:
        return [], 0
    best = best[np.isfinite(best.points - dataset.shapes(best.rows)).any(axis=(1, 2))]
    others = []
    for method in summary.run.methods:
        if method != summary.best and (fits := held_out_fits(summary, method)):
            points = np.full((len(dataset.faces), dataset.scheme.size, 2), np.nan)
            points[fits.rows] = fits.points
            others.append(points[best.rows])
    return find_slips(best, dataset.shapes(best.rows), others, dataset.scheme), len(best.rows)


def find_slips(best: Fits, true: Array, others: Sequence[Array], scheme: Scheme) -> list[Slip]:
    """`true` and each other model's points are (N, n, 2), of the same faces as `best`."""
    if not len(true):
        return []
    distances = _distances(best.points, true)
    # The fit's size, since a slip would change the label's.
    sizes = shape_size(best.points)[:, None]
    rivals = np.reshape(others, (-1, *true.shape))
    from_fit = _distances(rivals, best.points)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        shares = distances / sizes
        # Few faces can make one point look more exact than it is.
        usual = np.maximum(np.nanmedian(shares, axis=0), np.nanmedian(shares)) * sizes
        ratios = distances / np.maximum(usual, LEAST_DISTANCE / FAR * sizes)
        overall = np.nanmedian(ratios, axis=1)
        # Where the whole fit is poor, or the model doubts a point, a label must be further off.
        own = np.fmin(ratios / np.maximum(overall, 1)[:, None], distances / best.expected_errors)
        doubts = [best.expected_errors, *from_fit]
        is_trusted = np.any(FAR * np.nanmedian(doubts, axis=2) < np.nanmedian(distances, axis=1), 0)
    from_label = _distances(rivals, true)
    is_backed = (from_fit < from_label).sum(axis=0) >= (from_label < from_fit).sum(axis=0)
    suspect = (own >= FAR) & is_backed

    slips = []
    for face, (row, found) in enumerate(zip(best.rows.tolist(), best.points, strict=True)):
        is_far = overall[face] >= FAR and is_trusted[face]
        if not (is_far or suspect[face].any() or overall[face] >= FAR / 2):
            continue
        whole = float(np.nanmedian(distances[face])), float(overall[face])
        if _is_mirrored(found, true[face], scheme):
            slips.append(Slip(row, found, MIRRORED, (), *whole))
        elif is_far:
            slips.append(Slip(row, found, ELSEWHERE, (), *whole))
        elif len(points := np.flatnonzero(suspect[face])):
            worst = points[own[face, points].argmax()]
            pair = _swapped_pair(found, true[face], worst)
            kind = SWAPPED if pair and {*points} <= {*pair} else STRAY
            named = tuple(sorted({*points.tolist(), *pair}))
            slips.append(
                Slip(row, found, kind, named, distances[face, points].max(), own[face, worst])
            )
    return sorted(slips, key=lambda slip: -slip.ratio)


def _distances(one: Array, other: Array) -> Array:
    return np.linalg.norm(one - other, axis=-1)


def _is_mirrored(found: Array, true: Array, scheme: Scheme) -> bool:
    if not scheme.mirror:
        return False
    mirrored = _distances(found[list(scheme.mirror)], true)
    return bool(np.nanmean(mirrored) < np.nanmean(_distances(found, true)) / 3)


def _swapped_pair(found: Array, true: Array, point: int) -> tuple[int, ...]:
    """`point` and another, if each one's label is much nearer to where the other was found."""
    now = _distances(found, true)
    after = np.maximum(_distances(found, true[point]), _distances(found[point], true))
    after[np.isnan(after)] = np.inf
    other = int(after.argmin())
    return (int(point), other) if after[other] < min(now[point], now[other]) / 2 else ()
