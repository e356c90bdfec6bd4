"""Estimates with 95% intervals, from a bootstrap that draws whole subjects.

One subject's faces are alike, so drawing faces one by one would make the intervals too narrow.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from asmpipe.arrays import Array

MIN_SUBJECTS = 5
ROUNDING = 1e-9  # a smaller difference is none


@dataclass(frozen=True, eq=False)
class Estimate:
    """A statistic of the data itself, and then of each resample. NaN where nothing was measured."""

    draws: Array
    subjects: int

    @property
    def value(self) -> float:
        return float(self.draws[0])

    @cached_property
    def interval(self) -> tuple[float, float]:
        """Hesterberg's expanded percentile interval: with few subjects, the plain one is short."""
        from scipy.special import ndtr, stdtrit  # slow to load, and tuning needs no interval

        draws = np.sort(self.draws[1:][~np.isnan(self.draws[1:])])
        if self.subjects < MIN_SUBJECTS or not len(draws):
            return np.nan, np.nan
        freedom = self.subjects - 1
        tail = ndtr(np.sqrt(self.subjects / freedom) * stdtrit(freedom, 0.025))
        outside = int(tail * len(draws))
        return float(draws[outside]), float(draws[-1 - outside])

    @property
    def sign(self) -> int:
        """-1 or 1 where the whole interval is on that side of zero, else 0."""
        low, high = self.interval
        return int(low > ROUNDING) - int(high < -ROUNDING)

    def __mul__(self, factor: float) -> "Estimate":
        return Estimate(self.draws * factor, self.subjects)

    def __sub__(self, other: "Estimate") -> "Estimate":
        """Paired, where both come from one `Bootstrap`. Two infinite errors are a tie."""
        differ = self.draws != other.draws
        draws = np.subtract(self.draws, other.draws, out=np.zeros(len(differ)), where=differ)
        return Estimate(draws, min(self.subjects, other.subjects))


class Bootstrap:
    """Resamples of a set of subjects, shared by everything that is to be compared."""

    def __init__(self, subjects: Sequence[str], resamples: int, seed: int, seeds: int = 1) -> None:
        """Where training was repeated, each resample also draws from those `seeds`."""
        self._seeds = seeds
        self._index = {subject: i for i, subject in enumerate(sorted(set(subjects)))}
        size = len(self._index)
        generator = np.random.default_rng(seed)
        self._counts = np.ones((size, 1 + resamples))
        for draw in range(1, 1 + resamples):
            self._counts[:, draw] = np.bincount(generator.integers(size, size=size), minlength=size)
        repeats = np.ones((seeds, 1 + resamples))
        repeats[:, 1:] = generator.multinomial(seeds, np.full(seeds, 1 / seeds), resamples).T
        self._counts = (self._counts[:, None] * repeats).reshape(-1, 1 + resamples)

    def sample(self, subjects: Sequence[str]) -> "Sample":
        first = self._seeds * np.array([self._index[name] for name in subjects], int)
        return Sample(self._counts, (first[:, None] + range(self._seeds)).ravel(), self._seeds)


@dataclass(frozen=True, eq=False)
class Sample:
    """Statistics of (N,) values, one a face. NaN marks a face that cannot be measured."""

    counts: Array  # (subjects, draws): how often each subject is drawn
    subjects: Array  # (N,) into `counts`
    seeds: int = 1  # each subject has this many rows of `counts`, and each face this many values

    def ratio(self, parts: Array, wholes: Array) -> Estimate:
        sums = [np.bincount(self.subjects, v, len(self.counts)) for v in (parts, wholes)]
        part, whole = np.array(sums) @ self.counts
        with np.errstate(invalid="ignore"):
            return Estimate(part / whole, self._count_subjects(wholes > 0))

    def mean(self, values: Array) -> Estimate:
        """Over the finite values, so missed faces have to be shown beside it."""
        finite = np.isfinite(values)
        return self.ratio(np.where(finite, values, 0), finite)

    def variance(self, values: Array) -> Estimate:
        mean = self.mean(values)
        squares = self.mean((values - mean.value) ** 2)
        return Estimate(
            np.maximum(squares.draws - (mean.draws - mean.value) ** 2, 0), mean.subjects
        )

    def median(self, values: Array) -> Estimate:
        """Infinite values count, so a missed face does."""
        order = _ascending(values, ~np.isnan(values))
        running = self._running_counts(order)
        total = running[-1]
        padded = np.concatenate([[np.nan], values[order], [np.nan]])
        lower, upper = (padded[(running < rank).sum(axis=0)] for rank in _middle_ranks(total))
        return Estimate((lower + upper) / 2, self._count_subjects(order))

    def roc_area(self, scores: Array, failed: Array) -> Estimate:
        """The chance that a good fit scores above a failed one, with a tie as a half."""
        scored = ~np.isnan(scores)
        bad, good = _ascending(scores, scored & failed), np.flatnonzero(scored & ~failed)
        running, weights = self._running_counts(bad), self.counts[self.subjects[good]]
        below = running[np.searchsorted(scores[bad], scores[good], "left")]
        below += running[np.searchsorted(scores[bad], scores[good], "right")]
        with np.errstate(invalid="ignore"):
            draws = (weights * below).sum(axis=0) / (2 * weights.sum(axis=0) * running[-1])
        return Estimate(draws, min(map(self._count_subjects, (bad, good))))

    def _count_subjects(self, faces: Array) -> int:
        return len(np.unique(self.subjects[faces] // self.seeds))

    def _running_counts(self, faces: Array) -> Array:
        """(1 + len(faces), draws): how many of the first k of `faces` each draw holds."""
        running = np.zeros((1 + len(faces), self.counts.shape[1]), np.int32)
        counts = self.counts.astype(np.int32)
        # Row by row, which is several times as fast as cumsum down a first axis.
        for k, subject in enumerate(self.subjects[faces]):
            np.add(running[k], counts[subject], out=running[k + 1])
        return running


def _ascending(values: Array, chosen: Array) -> Array:
    faces = np.flatnonzero(chosen)
    return faces[np.argsort(values[faces])]


def _middle_ranks(total: Array) -> tuple[Array, Array]:
    return (total + 1) // 2, total // 2 + 1
