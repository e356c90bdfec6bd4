"""Every measure of one method's fits of one split, by name."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from asmpipe.arrays import Array
from asmpipe.datasets.faces import Dataset
from asmpipe.evaluation import metrics
from asmpipe.evaluation.blockwise import blockwise
from asmpipe.evaluation.fits import Fits, FitSets
from asmpipe.evaluation.statistics import Estimate, Sample

MISSED_PERCENT = 100.0
LITERATURE = "nme_outer", "failure_outer", "auc_outer", "nme_box"  # as papers since 300-W report


def part_measure(part: str) -> str:
    return f"part_{part}_px"


class Measures:
    """`measures[name]` is an `Estimate`, which is NaN where the annotations do not allow it.

    Means are over the faces that were found. Rates and medians count a missed face as a failure.
    """

    def __init__(self, fits: Fits, dataset: Dataset, sample: Sample | None = None) -> None:
        """Without a bootstrap's `sample` of these faces, the estimates have no intervals."""
        self.fits, self.scheme, self.true = fits, dataset.scheme, dataset.shapes(fits.rows)
        self._dataset = dataset
        self.sample = sample or Sample(np.ones((1, 1), np.uint8), np.zeros(len(fits.rows), int))
        self.lengths, self._outer_distances = _normalisers(dataset)[:, fits.rows]
        self.eyes = np.array([dataset.faces[row].eyes for row in fits.rows])
        if self.scheme.eyes is None:
            self.eyes = np.full_like(self.eyes, np.nan)
        self.found = np.asarray(~np.isnan(fits.points).all(axis=(1, 2)))
        # With several seeds, these count the faces once, and those that any seed missed.
        self.faces, self.missed = len({*fits.rows}), len({*fits.rows[~self.found]})
        self.point_errors = blockwise(metrics.point_errors, fits.points, self.true)
        self.eye_errors = metrics.eye_errors(fits.points, self.eyes, self.scheme)
        self.per_face = self._measure_faces()
        self._estimates: dict[str, Estimate] = {}

    def _measure_faces(self) -> dict[str, Array]:
        """The (N,) values whose mean is the measure of that name."""
        found, errors = self.fits.points, self.point_errors
        mean_error = blockwise(metrics.visible_mean, errors)
        relative, outer, in_box = (
            100 * mean_error / lengths
            for lengths in (self.lengths, self._outer_distances, metrics.box_sizes(self.true))
        )
        eye_error = self.eye_errors.mean(axis=-1)
        relative_eye = 100 * eye_error / metrics.eye_distance(self.eyes)
        jesorsky = metrics.jesorsky(found, self.eyes, self.scheme)
        ranked = relative_eye if np.isnan(relative).all() else relative
        return {
            part_measure(part): metrics.visible_mean(errors[:, points])
            for part, points in self.scheme.parts().items()
        } | {
            "found": self.found.astype(float),
            "mean_error_px": mean_error,
            "relative_error": relative,
            "failed_fits": _where_known(relative, relative > metrics.FAILED_FIT_PERCENT),
            "capped_error": np.minimum(ranked, MISSED_PERCENT),
            "nme_outer": outer,
            "failure_outer": _where_known(outer, outer > metrics.FAILED_FIT_PERCENT),
            "auc_outer": metrics.curve_area(outer),
            "nme_box": in_box,
            "mean_mse": blockwise(metrics.mse, found, self.true),
            "eye_centre_px": eye_error,
            "eye_centre_relative": relative_eye,
            "mean_jesorsky": jesorsky,
            "jesorsky_success": _where_known(jesorsky, jesorsky < metrics.JESORSKY_SUCCESS),
            "iterations": np.where(self.found, self.fits.iterations, np.nan),
            "ms_per_face": np.where(self.found, 1000 * self.fits.seconds, np.nan),
        }

    @cached_property
    def has_shapes(self) -> bool:
        return not np.isnan(self.point_errors).all()

    @cached_property
    def has_eyes(self) -> bool:
        return not np.isnan(self.eye_errors).all()

    @property
    def main_error(self) -> str:
        """The error, in per cent, that the annotations allow: of the whole shape or of the eyes."""
        return "relative_error" if self.has_shapes else "eye_centre_relative"

    def __getitem__(self, name: str) -> Estimate:
        if name not in self._estimates:
            self._estimates[name] = self._estimate(name)
        return self._estimates[name]

    def value(self, name: str) -> Estimate | int:
        """A measure, or the count `faces` or `missed`."""
        return getattr(self, name) if name in ("faces", "missed") else self[name]

    def _estimate(self, name: str) -> Estimate:
        match name:
            case "median_mse" | "median_jesorsky":
                return self.sample.median(self.per_face[name.replace("median", "mean")])
            case "variance_mse":
                return self.sample.variance(self.per_face["mean_mse"])
            case "failed_points" | "failed_eye_points":
                errors = self.point_errors if name == "failed_points" else self.eye_errors
                failed = errors > metrics.FAILED_POINT_PX
                return self.sample.ratio(failed.sum(axis=1), (~np.isnan(errors)).sum(axis=1))
        return self.sample.mean(self.per_face[name])

    def among(self, rows: Sequence[int]) -> "Measures":
        """Of those of its faces that are in these rows of the dataset, with the same resamples."""
        kept = np.isin(self.fits.rows, rows)
        sample = replace(self.sample, subjects=self.sample.subjects[kept])
        return Measures(self.fits[kept], self._dataset, sample)

    def minus(self, other: "Measures", name: str) -> Estimate:
        """The paired difference on the same split. Means are over the faces that both found."""
        if name not in self.per_face:
            return self[name] - other[name]
        with np.errstate(invalid="ignore"):
            return self.sample.mean(self.per_face[name] - other.per_face[name])


def headline_errors(dataset: Dataset, sets: FitSets) -> list[dict[str, Any]]:
    """What a model file records of each set, leaving out what the annotations do not allow."""
    names = "mean_error_px", "relative_error", "jesorsky_success"
    measured = {pair: Measures(fits, dataset) for pair, fits in sets.items()}
    return [
        {"start": start, "split": split, "faces": each.faces, "missed": each.missed}
        | {"simulated": dataset.faces[each.fits.rows[0]].shadow_seed is not None}
        | {name: each[name].value for name in names if np.isfinite(each[name].value)}
        for (start, split), each in measured.items()
    ]


@lru_cache(maxsize=1)
def _normalisers(dataset: Dataset) -> Array:
    """(2, N): the reference lengths and the outer eye distances.

    Of the whole dataset, so that every split has the same corners and estimates a hidden eye alike.
    """
    shapes, scheme = dataset.shapes(range(len(dataset.faces))), dataset.scheme
    return np.array(
        [metrics.reference_lengths(shapes, scheme), metrics.outer_eye_distances(shapes, scheme)]
    )


def _where_known(errors: Array, outcomes: Array) -> Array:
    return np.where(np.isnan(errors), np.nan, outcomes)
