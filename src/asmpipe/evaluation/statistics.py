"""Estimates with 95% intervals, from a bootstrap that draws whole subjects.

One subject's faces are alike, so drawing faces one by one would make the intervals too narrow.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from asmpipe.arrays import Array
from asmpipe.evaluation.blockwise import blocks

MIN_SUBJECTS = 5
ROUNDING = 1e-9  # a smaller difference is none
BLOCK = 64  # rows or columns of the counts that are worked on at once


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
        # A byte is enough: the chance that a subject is drawn 256 times is under 1 in 256!.
        counts = np.ones((size, 1 + resamples), np.uint8)
        for block in blocks(resamples, BLOCK):
            columns = counts[:, 1:][:, block]
            drawn = np.empty(columns.shape[::-1], np.uint8)
            for draw in drawn:
                draw[:] = np.bincount(generator.integers(size, size=size), minlength=size)
            columns[:] = drawn.T
        if seeds > 1:
            repeats = np.ones((seeds, 1 + resamples), np.uint16)
            repeats[:, 1:] = generator.multinomial(seeds, np.full(seeds, 1 / seeds), resamples).T
            counts = (counts[:, None] * repeats).reshape(-1, 1 + resamples)
        self._counts = counts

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
        sums = np.array([np.bincount(self.subjects, v, len(self.counts)) for v in (parts, wholes)])
        part, whole = totals = np.zeros((2, self.counts.shape[1]))
        for block in blocks(len(self.counts), BLOCK):
            # Two products with a vector take half the time of one with a matrix of two rows.
            totals += (sums[:, None, block] @ self.counts[block].astype(float))[:, 0]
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
        padded = np.concatenate([[np.nan], values[order], [np.nan]])
        lower, upper = padded[self._middle_places(order)]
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
        return int(np.count_nonzero(np.bincount(self.subjects[faces] // self.seeds)))

    def _middle_places(self, faces: Array) -> Array:
        """(2, draws): where in `faces`, counted from 1, each draw has its two middle faces."""
        sums = [
            self.counts[self.subjects[faces[block]]].sum(axis=0, dtype=np.int32)
            for block in blocks(len(faces), BLOCK)
        ]
        before = np.cumsum([np.zeros_like(sums[0]), *sums], axis=0)
        ranks = (before[-1] + 1) // 2, before[-1] // 2 + 1
        # Only the few blocks that hold some draw's middle are counted face by face.
        first = (before[1:] < ranks[0]).all(axis=1).sum()
        end = (before < ranks[1]).any(axis=1).sum()
        running = before[first] + self._running_counts(faces[first * BLOCK : end * BLOCK])
        return first * BLOCK + np.array([(running < rank).sum(axis=0) for rank in ranks])

    def _running_counts(self, faces: Array) -> Array:
        """(1 + len(faces), draws): how many of the first k of `faces` each draw holds."""
        running = np.zeros((1 + len(faces), self.counts.shape[1]), np.int32)
        # Row by row, which is several times as fast as cumsum down a first axis.
        for k, subject in enumerate(self.subjects[faces]):
            np.add(running[k], self.counts[subject], out=running[k + 1])
        return running


def _ascending(values: Array, chosen: Array) -> Array:
    faces = np.flatnonzero(chosen)
    return faces[np.argsort(values[faces])]
