"""Square-based LBP-ASM (Marcel 3.2).

Each candidate along the normal is described by one histogram of the uniform LBP(8,2) labels in
the square around it. The one closest to the landmark's mean histogram, by χ², wins.
"""

from asmpipe.methods.active.histogram_method import SquareHistogramMethod


class LbpSquare(SquareHistogramMethod):
    images = ("lbp",)
    regions = 1


METHOD = LbpSquare
