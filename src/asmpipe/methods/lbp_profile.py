"""Profile-based LBP-ASM (Marcel 3.1): χ² between histograms of the labels along the normal."""

from collections.abc import Sequence

from asmpipe.arrays import Array
from asmpipe.methods.active.candidates import Costs
from asmpipe.methods.active.histogram_method import HistogramMethod
from asmpipe.methods.active.histograms import profile_costs, profile_histograms
from asmpipe.methods.active.method import TrainingFace
from asmpipe.methods.base import Weights


class LbpProfile(HistogramMethod):
    images = ("lbp",)

    def histograms(self, face: TrainingFace) -> Array:
        labels, half = face.images[0][0], self.settings.half_length
        return profile_histograms(labels, face.points, face.normals, half)

    def costs(self, weights: Weights, images: Sequence[Array], level: int) -> Costs:
        labels, half, means = images[0][0], self.settings.half_length, weights["mean"]
        return lambda points, normals, reach: profile_costs(
            labels, points, normals, half, reach, means
        )


METHOD = LbpProfile
