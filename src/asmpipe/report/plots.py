"""The kinds of plot that several sections use."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from asmpipe.evaluation.measures import Measures
from asmpipe.evaluation.metrics import FAILED_POINT_PX, error_histogram
from asmpipe.evaluation.statistics import Estimate
from asmpipe.evaluation.summary import START_SHAPE, Summary
from asmpipe.report.canvas import INK, WIDTH, Canvas, short, text_width
from asmpipe.report.columns import change
from asmpipe.report.labels import Quantity, quantities, split_name, with_missed
from asmpipe.report.style import bar_style, main_methods


class Bars(NamedTuple):
    """One panel of a bar chart."""

    split: str
    measure: str
    against_base: bool = False  # a variant's paired difference from its base, in place of its value

    def estimate(self, summary: Summary, method: str) -> Estimate:
        measured = summary.on(self.split)
        if method not in measured:
            return Estimate(np.full(1, np.nan), 0)
        if self.against_base:
            return measured[method].minus(measured[summary.base(method)], self.measure)
        return measured[method][self.measure]

    def quantity(self, summary: Summary) -> Quantity:
        quantity = quantities(summary.run)[self.measure]
        name = f"Change in {quantity.name.lower()}"
        return change(quantity, name) if self.against_base else quantity


def pixel_error(summary: Summary, split: str) -> str:
    """The error in pixels that the split's annotations allow."""
    return "mean_error_px" if summary.has_shapes(split) else "eye_centre_px"


def curves_on(summary: Summary, split: str) -> dict[str, Measures]:
    """The main methods and the start shape."""
    wanted = [*main_methods(summary), START_SHAPE]
    return {method: found for method, found in summary.on(split).items() if method in wanted}


def bar_chart(summary: Summary, methods: Sequence[str], panels: Sequence[Bars]) -> Canvas:
    """A bar a method in each panel. Panels of one measure share their scale."""
    canvas = Canvas(0.9 + 0.24 * len(methods))
    left = 0.2 + text_width([short(method) for method in methods])
    step = (WIDTH - left) / len(panels)
    for place, panel in enumerate(panels):
        title = split_name(summary.run, panel.split).capitalize()
        heading = panel.quantity(summary).heading
        if len(panels) > 2:
            heading = heading.replace(" (", "\n(")
        axes = canvas.panel(left + place * step, left + (place + 1) * step - 0.35, title, heading)
        alike = [other for other in panels if other.measure == panel.measure]
        _draw_bars(axes, summary, methods, panel, alike, step - 0.35)
        if place == 0:
            _name_rows(axes, methods)
    return canvas


def _name_rows(axes: Axes, methods: Sequence[str]) -> None:
    for row, method in enumerate(methods):
        place = axes.get_yaxis_transform()
        axes.text(
            -0.012 / axes.get_position().width,
            row,
            short(method),
            transform=place,
            ha="right",
            va="center",
        )


def _draw_bars(
    axes: Axes,
    summary: Summary,
    methods: Sequence[str],
    panel: Bars,
    alike: Sequence[Bars],
    inches: float,
) -> None:
    quantity = panel.quantity(summary)
    estimates = {(other, m): other.estimate(summary, m) for other in alike for m in methods}
    ends = quantity.scale * np.array([(e.value, *e.interval) for e in estimates.values()])
    least, most = (end(ends[np.isfinite(ends)], initial=0) for end in (np.min, np.max))
    missed = {(p, m): each.missed for p in alike for m, each in summary.on(p.split).items()}
    room = 0.5 + 0.75 * any(map(missed.get, estimates))
    span = (most - least or 1.0) / max(1 - room / inches, 0.25)
    axes.set(xlim=(1.05 * least, least + span), ylim=(len(methods) - 0.4, -0.6), yticks=[])
    axes.grid(axis="x")
    if least < 0:
        axes.axvline(0, color=INK, linewidth=0.8)
    whiskers = []
    for row, method in enumerate(methods):
        estimate = estimates[panel, method]
        value = np.nan_to_num(quantity.scale * estimate.value, posinf=most)
        # An interval with no upper end is not drawn, as any whisker would give it one.
        bounded = np.isfinite(estimate.interval).all()
        low, high = quantity.scale * np.where(bounded, estimate.interval, np.nan)
        style = bar_style(summary, method)
        axes.add_artist(Rectangle((0, row - 0.36), value, 0.72, linewidth=0, **style))
        whiskers += [(low, row), (high, row), (np.nan, np.nan)]
        label = with_missed(quantity.number(estimate.value), missed.get((panel, method), 0))
        axes.text(
            np.nanmax([0, value, high]) + 0.05 * span / inches, row, label, va="center", size=8
        )
    # The white edge lets a whisker show on a dark bar.
    axes.plot(*np.transpose(whiskers), color="white", linewidth=2.6)
    axes.plot(*np.transpose(whiskers), color=INK, linewidth=1, marker="|", markersize=4)


def histogram_chart(summary: Summary, split: str, eyes: bool) -> Canvas:
    """A row a method: its point or eye errors up to 14 px, and a bar for the failures beyond."""
    measured = curves_on(summary, split)
    methods = list(measured)
    shares = {
        method: 100 * error_histogram(found.eye_errors if eyes else found.point_errors)[:-1]
        for method, found in measured.items()
    }
    peak = max(np.ceil(np.max(list(shares.values()))), 1)
    canvas = Canvas(1.0 + 0.42 * len(methods))
    axes = canvas.panel(
        0.2 + text_width([short(method) for method in methods]),
        6.9,
        f"{split_name(summary.run, split).capitalize()}: share of"
        f" {'eyes' if eyes else 'points'}, from 0 to {peak:.0f}% in each row",
        "Distance from the target (px)",
    )
    edges = np.arange(FAILED_POINT_PX + 1)
    for row, method in enumerate(methods):
        floor, scale = row + 0.4, 0.9 / peak
        tops = floor - scale * shares[method]
        axes.stairs(tops, edges, baseline=floor, fill=True, lw=0, **bar_style(summary, method))
        if START_SHAPE in shares:
            axes.stairs(
                floor - scale * shares[START_SHAPE], edges, baseline=None, color=INK, lw=0.7
            )
    axes.set(xlim=(0, FAILED_POINT_PX), xticks=edges[::2])
    axes.set(ylim=(len(methods) - 0.4, -0.6), yticks=[])
    axes.grid(axis="x")
    _name_rows(axes, methods)
    failures = Bars(split, "failed_eye_points" if eyes else "failed_points")
    bars = canvas.panel(7.3, 9.8, "Failures", failures.quantity(summary).heading)
    _draw_bars(bars, summary, methods, failures, [failures], 2.5)
    return canvas
