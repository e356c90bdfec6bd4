"""Le and Vo's classical ASM (section 2): Mahalanobis distance between 2-D gradient profiles."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from asmpipe.arrays import Array
from asmpipe.methods.active.candidates import Costs
from asmpipe.methods.active.gaussian import learn_gaussian, mahalanobis
from asmpipe.methods.active.method import TrainingFaces
from asmpipe.methods.active.window_method import WindowMethod, WindowSettings, stacked
from asmpipe.methods.active.windows import Windows
from asmpipe.methods.base import Between, Weights


@dataclass(frozen=True)
class Settings(WindowSettings):
    rank: Annotated[int, Between(0, 100)]  # of the covariance
    normalise: bool = False  # beyond the paper: gradient magnitude over its mean in each window


class Asm2d(WindowMethod):
    Settings = Settings

    def windows(self, image: Array, side: int) -> Windows:
        if self.settings.normalise:
            return Windows(np.sqrt(image, dtype=np.float32), side, normalise=True)
        return super().windows(image, side)

    def learn(self, faces: TrainingFaces, rng: np.random.Generator) -> Weights:
        landmarks = self.profiles(faces, rng, with_negatives=False)
        return stacked([learn_gaussian(each[:, 0], self.settings.rank) for each in landmarks])

    def costs(self, weights: Weights, images: Sequence[Array], level: int) -> Costs:
        windows = self.windows(images[0], self.side(level))
        return windows.costs(lambda at: mahalanobis(windows, at, weights), len(weights["filters"]))


METHOD = Asm2d
