"""Divided-square-based LBP-ASM (Marcel 3.3).

The square around each candidate is divided into four regions. Their histograms of uniform
LBP(8,2) labels are concatenated, which keeps the layout that one histogram loses. The candidate
closest to the landmark's mean, by χ², wins.
"""

from asmpipe.methods.active.histogram_method import SquareHistogramMethod


class LbpDivided(SquareHistogramMethod):
    images = ("lbp",)
    regions = 4


METHOD = LbpDivided
