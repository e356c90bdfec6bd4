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
from asmpipe.evaluation.blockwise import blockwise
from asmpipe.evaluation.fits import Fits, joined
from asmpipe.evaluation.metrics import distance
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
    if not parts:
        return None
    return Fits(**(joined(parts) if len(parts) > 1 else parts[0]))[:: summary.seeds]


def likely_slips(summary: Summary) -> tuple[list[Slip], int]:
    """The likeliest first, and how many faces were checked."""
    dataset, best = summary.run.dataset, held_out_fits(summary, summary.best)
    if best is None:
        return [], 0
    true = dataset.shapes(best.rows)
    comparable = np.asarray((np.isfinite(best.points) & np.isfinite(true)).any(axis=(1, 2)))
    if not comparable.all():
        best, true = best[comparable], true[comparable]
    others = []
    for method in summary.run.methods:
        if method != summary.best and (fits := held_out_fits(summary, method)):
            points = np.full((len(dataset.faces), dataset.scheme.size, 2), np.nan)
            points[fits.rows] = fits.points
            others.append(points[best.rows])
    return find_slips(best, true, others, dataset.scheme), len(best.rows)


def find_slips(best: Fits, true: Array, others: Sequence[Array], scheme: Scheme) -> list[Slip]:
    """`true` and each other model's points are (N, n, 2), of the same faces as `best`."""
    if not len(true):
        return []
    distances = blockwise(distance, best.points, true)
    # The fit's size, since a slip would change the label's.
    sizes = blockwise(shape_size, best.points)[:, None]
    rivals = np.reshape(others, (-1, *true.shape))
    from_fit = distance(rivals, best.points)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        usual = _usual_shares(distances / sizes)
        ratios = distances / np.maximum(usual * sizes, LEAST_DISTANCE / FAR * sizes)
        overall = _face_medians(ratios)
        # Where the whole fit is poor, or the model doubts a point, a label must be further off.
        ratios /= np.maximum(overall, 1)[:, None]
        own = np.fmin(ratios, distances / best.expected_errors, out=ratios)
        doubts = np.array(list(map(_face_medians, (best.expected_errors, *from_fit))))
        typical = _face_medians(distances)
        is_trusted = np.any(FAR * doubts < typical, axis=0)
    from_label = distance(rivals, true)
    suspect = own >= FAR
    for_fit, for_label = from_fit < from_label, from_label < from_fit
    suspect[suspect] = for_fit[:, suspect].sum(axis=0) >= for_label[:, suspect].sum(axis=0)

    slips = []
    for face in np.flatnonzero(suspect.any(axis=1) | (overall >= FAR / 2)):
        row, found = int(best.rows[face]), best.points[face]
        is_far = overall[face] >= FAR and is_trusted[face]
        whole = float(typical[face]), float(overall[face])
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


def _usual_shares(shares: Array) -> Array:
    """Each point's median, or that of all points: few faces can make one look too exact."""
    return np.maximum(np.nanmedian(shares, axis=0), np.nanmedian(shares))


def _face_medians(values: Array) -> Array:
    """`np.nanmedian` of each row, which for short rows is several times slower than this."""
    ordered, known = np.sort(values, axis=1), (~np.isnan(values)).sum(axis=1, keepdims=True)
    return np.take_along_axis(ordered, (known - [1, 0]) // 2, axis=1).mean(axis=1)


def _is_mirrored(found: Array, true: Array, scheme: Scheme) -> bool:
    if not scheme.mirror:
        return False
    mirrored = distance(found[list(scheme.mirror)], true)
    return bool(np.nanmean(mirrored) < np.nanmean(distance(found, true)) / 3)


def _swapped_pair(found: Array, true: Array, point: int) -> tuple[int, ...]:
    """`point` and another, if each one's label is much nearer to where the other was found."""
    now = distance(found, true)
    after = np.maximum(distance(found, true[point]), distance(found[point], true))
    after[np.isnan(after)] = np.inf
    other = int(after.argmin())
    return (int(point), other) if after[other] < min(now[point], now[other]) / 2 else ()
