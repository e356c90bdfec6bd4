"""The errors along the light curves, with intervals over subjects."""

from dataclasses import replace

from asmpipe.evaluation.fits import Fits
from asmpipe.evaluation.light_curves import STRENGTHS, Light
from asmpipe.evaluation.measures import Measures
from asmpipe.evaluation.statistics import Estimate
from asmpipe.evaluation.summary import START_SHAPE, Summary

Curves = dict[str, list[Estimate]]
"""By kind of light, the error at each of its `STRENGTHS`."""


class LightErrors:
    """`curves[method]`, all from the same resamples. The start shape is last, and is flat."""

    def __init__(self, summary: Summary) -> None:
        dataset, tested = summary.run.dataset, summary.on("test")
        self.curves: dict[str, Curves] = {}
        self.faces, self.measure = 0, ""
        for method, result in summary.run.methods.items():
            if not result.light or not len(result.light.rows):
                continue
            rows = result.light.rows.tolist()
            chosen = tested[method].among(rows)
            self.faces, self.measure = chosen.faces, chosen.main_error
            blank = Fits.missed(rows, dataset.scheme.size)
            self.curves[method] = {
                kind: [
                    Measures(replace(blank, points=points), dataset, chosen.sample)[self.measure]
                    for points in (result.light.under(Light(kind, each)) for each in strengths)
                ]
                for kind, strengths in STRENGTHS.items()
            }
        if self.curves and START_SHAPE in tested:
            error = tested[START_SHAPE].among(rows)[self.measure]
            self.curves[START_SHAPE] = {k: [error] * len(each) for k, each in STRENGTHS.items()}

    def cost(self, method: str, kind: str) -> Estimate:
        """What the strongest light of this kind adds to the error."""
        return self.curves[method][kind][-1] - self.curves[method][kind][0]

    def beats_start(self, method: str, kind: str, step: int = -1) -> bool:
        """Whether it clearly does so at that step of the curve: by default, the strongest."""
        return (self.curves[method][kind][step] - self.curves[START_SHAPE][kind][step]).sign < 0
