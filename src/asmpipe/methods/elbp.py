"""Huang et al.'s extended LBP ASM (Marcel 2.3).

In each quadrant of the square around a candidate, six histograms are summed: uniform LBP at radii
1, 2 and 3, of the image and of its gradient magnitude. The lowest χ² from the mean wins.
"""

from asmpipe.methods.active.histogram_method import SquareHistogramMethod


class Elbp(SquareHistogramMethod):
    images = ("elbp",)
    regions = 4


METHOD = Elbp
