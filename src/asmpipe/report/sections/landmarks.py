"""The test error of each landmark, and of each part."""

import numpy as np
from matplotlib.axes import Axes

from asmpipe.arrays import Array
from asmpipe.evaluation.measures import Measures, part_measure
from asmpipe.evaluation.summary import Summary
from asmpipe.report.blocks import Block, Picture
from asmpipe.report.canvas import FAINT, Canvas, short, text_width
from asmpipe.report.columns import measure_table
from asmpipe.report.labels import Quantity, origin, with_missed
from asmpipe.report.plots import curves_on
from asmpipe.report.style import line_groups, line_style
from asmpipe.report.tables import Column, Table, text_column
from asmpipe.shapes.schemes import Scheme

MOST_NAMED = 40  # landmarks whose names fit along an axis
NOTE = "Each landmark's mean distance from its annotation, on the test set."


def landmark_blocks(summary: Summary) -> list[Block]:
    blocks: list[Block] = [_picture(summary), _table(summary)]
    if len(parts := summary.run.dataset.scheme.parts()) > 1:
        note = "The mean distance from the annotation, over the points of each part."
        names = [part_measure(part) for part in parts]
        blocks.append(measure_table(summary, "parts", "Error by part", note, "test", names))
    return blocks


def _means(measures: Measures) -> Array:
    errors, finite = measures.point_errors, np.isfinite(measures.point_errors)
    with np.errstate(invalid="ignore"):
        return np.where(finite, errors, 0).sum(axis=0) / finite.sum(axis=0)


def _table(summary: Summary) -> Table:
    columns = [text_column("landmark", summary.run.dataset.scheme.point_names())] + [
        Column(f"{method}_px", Quantity(method, "px"), _means(measures).tolist())
        for method, measures in summary.on("test").items()
    ]
    title, source = "Error by landmark, in numbers", origin(summary.run, ["test"])
    return Table("landmark_error", title, NOTE, source, columns, folded=True)


def _picture(summary: Summary) -> Picture:
    scheme, measured = summary.run.dataset.scheme, curves_on(summary, "test")
    groups = line_groups(summary, measured)
    legends = (
        {with_missed(m, measured[m].missed): line_style(summary, m) for m in group}
        for group in groups
    )
    names = _tick_names(scheme)
    upright = text_width(names) > 9 / scheme.size
    below = text_width(names) * upright
    canvas = Canvas((3.2 if len(groups) == 1 else 2.5) + below, *legends)
    every = 1 + scheme.size // 13
    for row, group in enumerate(groups):
        x = "" if upright else "Landmark"
        axes = canvas.panel(0.65, 9.8, "Test", x, "Mean error (px)", row, below)
        for number, method in enumerate(group):
            style = line_style(summary, method)
            axes.plot(_means(measured[method]), markevery=(number % every, every), **style)
        axes.set(xlim=(-0.5, scheme.size - 0.5), ylim=(0, 1.08 * axes.get_ylim()[1]))
        if names:
            axes.set_xticks(range(scheme.size), names, rotation=90 * upright)
        _mark_parts(axes, scheme.parts(), scheme.size)
    return canvas.picture(
        "landmark_error", "Error by landmark", NOTE, origin(summary.run, ["test"])
    )


def _tick_names(scheme: Scheme) -> list[str]:
    return [short(name, 20) for name in scheme.point_names()] if scheme.size <= MOST_NAMED else []


def _mark_parts(axes: Axes, parts: dict[str, list[int]], size: int) -> None:
    """Name each run of consecutive landmarks that is wide enough for its part's name."""
    for part, points in parts.items():
        for run in np.split(points, np.flatnonzero(np.diff(points) > 1) + 1):
            name = short(part, 16)
            if len(run) / size > 0.009 * len(name):
                place = axes.get_xaxis_transform()
                axes.text(run.mean(), 1, name, transform=place, ha="center", va="top", color=FAINT)
                for edge in (run[0] - 0.5, run[-1] + 0.5):
                    axes.axvline(edge, color="#dde1e7", linewidth=0.8, zorder=0)
