"""Matplotlib figures of one width, laid out in inches.

A layout engine would draw each figure twice, and drawing is most of the report's time.
"""

import io
import math
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from asmpipe.report.blocks import Picture
from asmpipe.report.labels import Origin, printable

WIDTH = 10.0
CHARACTER = 0.075  # a generous mean width
FOOTER, ROW_GAP = 0.3, 0.25
INK, FAINT = "#1c2330", "#5b6472"

Legend = dict[str, dict[str, Any]]
"""Line styles by name."""

SETTINGS: dict[Any, Any] = {
    "font.size": 9,
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "text.parse_math": False,
    "text.color": INK,
    "svg.fonttype": "none",
    "svg.hashsalt": "asmpipe",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": FAINT,
    "axes.axisbelow": True,
    "axes.titlesize": 9.5,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.titley": 1.0,
    "axes.formatter.useoffset": False,
    "grid.color": "#e6e8ec",
    "lines.linewidth": 1.6,
    "lines.markersize": 4.5,
    "legend.frameon": False,
    "legend.handlelength": 3.2,
}


@contextmanager
def drawing() -> Iterator[None]:
    """Our settings alone, whatever the user's matplotlibrc says."""
    with mpl.rc_context(), warnings.catch_warnings():
        mpl.rcdefaults()
        mpl.rcParams.update(SETTINGS)
        # The SVG holds text, so the viewer's fonts supply the glyphs that matplotlib's lack.
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield


def short(text: str, limit: int = 28) -> str:
    """Long names lose their middle, as variants differ at the end."""
    half = limit // 2
    return printable(text if len(text) <= limit else f"{text[: half - 1]}…{text[-half:]}")


def text_width(texts: Sequence[str]) -> float:
    return CHARACTER * max(map(len, texts), default=0)


def _lines(legend: Legend) -> int:
    columns = int(WIDTH / (text_width([short(name) for name in legend]) + 0.8))
    return math.ceil(len(legend) / columns)


class Canvas:
    """Rows of panels `height` inches tall, each under its legend. With no legend, one row."""

    def __init__(self, height: float, *legends: Legend) -> None:
        heights = [
            height + 0.21 * _lines(legend) + 0.1 * bool(legend) for legend in legends or [{}]
        ]
        depths = list(accumulate(heights, lambda above, own: above + ROW_GAP + own))
        self._height, self._total = height, FOOTER + depths[-1]
        self._floors = [self._total - depth for depth in depths]
        self.figure = Figure(figsize=(WIDTH, self._total))
        for legend, floor, own in zip(legends, self._floors, heights, strict=False):
            self.figure.legend(
                [Line2D([], [], **style) for style in legend.values()],
                [short(name) for name in legend],
                loc="upper center",
                bbox_to_anchor=(0.5, (floor + own) / self._total),
                ncols=math.ceil(len(legend) / _lines(legend)),
                borderpad=0,
            )

    def _axes(self, left: float, bottom: float, width: float, height: float) -> Axes:
        total = self._total
        return self.figure.add_axes((left / WIDTH, bottom / total, width / WIDTH, height / total))

    def panel(
        self,
        left: float,
        right: float,
        title: str,
        x: str,
        y: str = "",
        row: int = 0,
        below: float = 0,
    ) -> Axes:
        """`below` is further room for tall tick labels."""
        height = self._height - 0.8 - below
        axes = self._axes(left, self._floors[row] + 0.5 + below, right - left, height)
        axes.set_title(title)
        axes.set_xlabel(x)
        axes.set_ylabel(y)
        # Placed here, or matplotlib measures every tick label again to place them.
        axes.xaxis.set_label_coords(0.5, -0.28 / height)
        axes.yaxis.set_label_coords(-0.42 / (right - left), 0.5)
        for axis, bins in ((axes.xaxis, round(right - left) + 2), (axes.yaxis, 6)):
            axis.set_major_locator(MaxNLocator(min(bins, 6), steps=[1, 2, 5, 10]))
        return axes

    def sheet(self) -> Axes:
        """Bare axes over the whole canvas, in inches from its top left."""
        axes = self._axes(0, FOOTER, WIDTH, self._height)
        axes.set(xlim=(0, WIDTH), ylim=(self._height, 0))
        axes.set_axis_off()
        return axes

    def picture(
        self, name: str, title: str, note: str, origin: Origin, folded: bool = False
    ) -> Picture:
        self.figure.text(0.005, 0.07 / self._total, printable(origin.text), size=8, color=FAINT)
        buffer = io.BytesIO()
        self.figure.savefig(buffer, format="svg", metadata={"Date": None})
        svg = buffer.getvalue()
        return Picture(f"{name}.svg", title, note, origin, svg, "image/svg+xml", svg, folded)
