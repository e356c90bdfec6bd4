"""An Active Appearance Model on the divided-square LBP description (Marcel 3.3 and section 5).

Each landmark has the four quadrant histograms of uniform LBP(8,2) labels that `lbp-divided` uses.
Those of all landmarks make one vector. PCA models how it varies between faces, and the search
moves the whole shape until the model explains it.

The vector holds the counts' square roots. Squared differences of those are within a factor of two
of Marcel's χ², so least squares weighs a rare label as he does.
"""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from asmpipe.arrays import Array
from asmpipe.features.lbp import LABELS
from asmpipe.methods.active.candidates import pixel_queries
from asmpipe.methods.active.histograms import BINS, square_histograms
from asmpipe.methods.appearance.description import Description
from asmpipe.methods.appearance.method import ActiveAppearanceMethod, AppearanceSettings
from asmpipe.methods.base import Between, Weights
from asmpipe.shapes.schemes import Scheme

QUADRANTS = 4


@dataclass(frozen=True)
class Settings(AppearanceSettings):
    half_length: Annotated[int, Between(1, 20)]  # pixels on either side of the landmark


class LbpAam(ActiveAppearanceMethod):
    Settings = Settings
    feature = "lbp"

    def description(self, layout: Weights, scheme: Scheme) -> Description:
        half = self.settings.half_length

        def divided_squares(labels: Array, points: Array) -> Array:
            queries = pixel_queries(points, labels.shape[-1], half)
            counts = square_histograms(labels, queries, half, QUADRANTS)
            return np.sqrt(counts.reshape(-1, BINS)[:, :LABELS].astype(np.float32)).ravel()

        landmarks = np.arange(scheme.size).repeat(QUADRANTS * LABELS)
        return Description(divided_squares, landmarks[:, None])


METHOD = LbpAam
