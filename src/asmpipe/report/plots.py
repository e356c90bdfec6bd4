"""The kinds of plot that several sections use."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from asmpipe.evaluation.measures import Measures
from asmpipe.evaluation.metrics import FAILED_POINT_PX, error_histogram
from asmpipe.evaluation.summary import START_SHAPE, Summary
from asmpipe.report.blocks import Picture
from asmpipe.report.canvas import INK, WIDTH, Canvas, short, text_width
from asmpipe.report.labels import origin, quantities, split_name, with_missed
from asmpipe.report.style import bar_style, line_style, main_methods

CURVE_LIMIT_PERCENT = 25


class Bars(NamedTuple):
    """One panel of a bar chart."""

    split: str
    measure: str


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
        heading = quantities(summary.run)[panel.measure].heading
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
    quantity = quantities(summary.run)[panel.measure]
    scaled = [summary.on(other.split)[method] for other in alike for method in methods]
    ends = np.array([(m[panel.measure].value, *m[panel.measure].interval) for m in scaled])
    reach = quantity.scale * ends[np.isfinite(ends)].max(initial=0) or 1.0
    room = 0.5 + 0.75 * any(measures.missed for measures in scaled)
    limit = reach / max(1 - room / inches, 0.25)
    axes.set(xlim=(0, limit), ylim=(len(methods) - 0.4, -0.6), yticks=[])
    axes.grid(axis="x")
    whiskers = []
    for row, method in enumerate(methods):
        measures = summary.on(panel.split)[method]
        estimate = measures[panel.measure]
        spread = np.nan_to_num([estimate.value, *estimate.interval], posinf=reach / quantity.scale)
        value, low, high = quantity.scale * spread
        style = bar_style(summary, method)
        axes.add_artist(Rectangle((0, row - 0.36), value, 0.72, linewidth=0, **style))
        whiskers += [(low, row), (high, row), (np.nan, np.nan)]
        label = with_missed(quantity.number(estimate.value), measures.missed)
        axes.text(max(value, high) + 0.05 * limit / inches, row, label, va="center", size=8)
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
    bars = canvas.panel(7.3, 9.8, "Failures", quantities(summary.run)[failures.measure].heading)
    _draw_bars(bars, summary, methods, failures, [failures], 2.5)
    return canvas


def cumulative_picture(summary: Summary, methods: Sequence[str], name: str, title: str) -> Picture:
    splits = [split for split in ("test", "darkened") if summary.on(split)]
    canvas = Canvas(3.5, {method: line_style(summary, method) for method in methods})
    step = WIDTH / len(splits)
    limits = np.linspace(0, CURVE_LIMIT_PERCENT, 201)
    for place, split in enumerate(splits):
        measured = summary.on(split)
        measure = measured[summary.best].main_error
        axes = canvas.panel(
            place * step + 0.65,
            (place + 1) * step - 0.2,
            split_name(summary.run, split).capitalize(),
            quantities(summary.run)[measure].heading,
            "Faces within that error (%)",
        )
        axes.set(xlim=(0, CURVE_LIMIT_PERCENT), ylim=(0, 101))
        axes.grid()
        for number, method in enumerate(methods):
            errors = measured[method].per_face[measure]
            errors = np.sort(errors[~np.isnan(errors)])
            within = 100 * np.searchsorted(errors, limits, "right") / max(len(errors), 1)
            axes.plot(limits, within, markevery=(2 * number, 25), **line_style(summary, method))
    note = "Higher is better. A missed face keeps its curve under 100%."
    return canvas.picture(name, title, note, origin(summary.run, splits))
