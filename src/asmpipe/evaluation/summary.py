"""A run's measures by method, start and split, and the method that they recommend."""

import numpy as np

from asmpipe.datasets.grouped_split import related_groups
from asmpipe.evaluation.fits import Fits
from asmpipe.evaluation.measures import Measures
from asmpipe.evaluation.results import Run
from asmpipe.evaluation.statistics import Bootstrap, Sample

START_SHAPE = "start shape"
BUNDLED = "bundled"
NOT_VARIANTS = START_SHAPE, BUNDLED, "cascade-tuned"  # the last two run the cascade's code


class Summary:
    """`measures[method, start, split]`, with `START_SHAPE` as one more method."""

    def __init__(self, run: Run) -> None:
        self.run, self._groups = run, related_groups(run.dataset.faces)
        self.seeds: int = run.config.get("seeds", 1)
        # Test and darkened faces share their resamples, which pairs a subject's lit and dark fits.
        self._bootstraps = dict.fromkeys(("test", "darkened"), self._bootstrap("test", "darkened"))
        self._bootstraps["evaluation"] = self._bootstrap("evaluation")
        sets = {name: result.fits for name, result in run.methods.items()}
        self.measures = {
            (method, start, split): Measures(
                self._for_each_seed(fits), run.dataset, self.sample(split)
            )
            for method, each in (sets | {START_SHAPE: run.baseline}).items()
            for (start, split), fits in each.items()
        }
        self.tested_splits = [split for split in ("test", "darkened") if self.on(split)]
        self.best = self._choose()

    def _for_each_seed(self, fits: Fits) -> Fits:
        """An outside tool and the start shape fit a face alike under every seed."""
        if self.seeds == 1 or len({*fits.rows}) < len(fits.rows):
            return fits
        return fits[np.arange(len(fits.rows)).repeat(self.seeds)]

    def _bootstrap(self, *splits: str) -> Bootstrap:
        config = self.run.config
        return Bootstrap(
            self._groups_in(splits), config["report"]["bootstrap"], config["seed"], self.seeds
        )

    def _groups_in(self, splits: tuple[str, ...]) -> list[str]:
        return [self._groups[row] for split in splits for row in self.run.dataset.rows(split)]

    def _choose(self) -> str:
        """By the evaluation set or, with none, the test set. Ours go before outside tools."""
        ours = [name for name, result in self.run.methods.items() if result.base]
        return min(ours or self.run.methods, key=self.deciding_error)

    def deciding_error(self, method: str) -> float:
        measures = self.get(method, "evaluation" if self.on("evaluation") else "test")
        return np.nan_to_num(measures["capped_error"].value, nan=np.inf) if measures else np.inf

    def sample(self, *splits: str) -> Sample:
        """The faces of `splits`, one split after the other."""
        return self._bootstraps[splits[0]].sample(self._groups_in(splits))

    def get(self, method: str, split: str, start: str | None = None) -> Measures | None:
        """From the run's own start, unless another is named."""
        return self.measures.get((method, start or self.run.start, split))

    def on(self, split: str) -> dict[str, Measures]:
        """By method, from the run's own start. The start shape is last."""
        wanted = (self.run.start, split)
        return {key[0]: found for key, found in self.measures.items() if key[1:] == wanted}

    def lit(self, method: str) -> Measures:
        """On the test subjects who are also seen in the dark or, if none is, on all of them."""
        dark, test = set(self._groups_in(("darkened",))), self.on("test")[method]
        rows = [row for row in self.run.dataset.rows("test") if self._groups[row] in dark]
        return test.among(rows) if 0 < len(rows) < test.faces else test

    def has_shapes(self, split: str) -> bool:
        return any(measures.has_shapes for measures in self.on(split).values())

    def has_eyes(self, split: str) -> bool:
        return any(measures.has_eyes for measures in self.on(split).values())

    def base(self, method: str) -> str:
        """The method that a variant is made from. Any other is its own base."""
        return method if method in NOT_VARIANTS else self.run.methods[method].base or method

    def is_faithful(self, method: str) -> bool:
        """Whether it is a method of ours, under its own name and with its paper's settings."""
        if method not in self.run.methods:
            return method == START_SHAPE
        result = self.run.methods[method]
        return bool(result.base) and self.base(method) == method and not result.departures
