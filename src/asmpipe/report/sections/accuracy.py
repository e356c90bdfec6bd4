"""How close the fits come on the lit test set."""

import numpy as np
from matplotlib.axes import Axes

from asmpipe.evaluation.measures import LITERATURE, part_measure
from asmpipe.evaluation.summary import Summary
from asmpipe.report.blocks import Block, Picture, Section
from asmpipe.report.canvas import FAINT, WIDTH, Canvas, short
from asmpipe.report.columns import measure_table
from asmpipe.report.labels import origin, quantities, split_name, with_missed
from asmpipe.report.plots import Bars, bar_chart, curves_on, histogram_chart
from asmpipe.report.style import line_style

CURVE_LIMIT_PERCENT = 25


def accuracy_section(summary: Summary) -> Section:
    if not summary.on("test"):
        return Section("Accuracy", [])
    blocks: list[Block] = [
        *(_literature(summary, s) for s in summary.tested_splits if summary.has_shapes(s)),
        accuracy_table(summary, "test"),
        _cumulative(summary),
    ]
    if summary.has_shapes("test"):
        blocks += _marcel_figures(summary) + _parts(summary)
    return Section("Accuracy", blocks)


def accuracy_table(summary: Summary, split: str) -> Block:
    if summary.has_shapes(split):
        names = ["mean_error_px", "relative_error", "failed_fits", "failed_points"]
    else:
        names = ["eye_centre_px", "eye_centre_relative", "failed_eye_points"]
    return measure_table(
        summary,
        split,
        f"The {split} set",
        "Means are over the faces found. A missed face fails in every rate."
        + " A failed fit has a mean error over 10%." * summary.has_shapes(split),
        split,
        [*names, "mean_jesorsky", "jesorsky_success", "ms_per_face", "faces"],
    )


def _literature(summary: Summary, split: str) -> Block:
    return measure_table(
        summary,
        f"nme_{split}",
        f"The literature's measures: {split_name(summary.run, split)}",
        "The NME is a face's mean point error over the distance between its outer eye corners, or"
        " over the square root of the area of the box around its points. It is averaged over the"
        " faces found. A missed face is a failure, and adds nothing to the AUC.",
        split,
        LITERATURE,
    )


def _marcel_figures(summary: Summary) -> list[Block]:
    source = origin(summary.run, ["test"])
    panels = [Bars("test", "mean_mse"), Bars("test", "median_mse")]
    return [
        bar_chart(summary, list(curves_on(summary, "test")), panels).picture(
            "marcel_figure_11",
            "Marcel's Figure 11: mean and median MSE",
            "A mean far above the median comes from a few failed fits.",
            source,
        ),
        measure_table(
            summary,
            "mse",
            "Mean, median and variance of the MSE",
            "A face's MSE is the mean square error over its coordinates.",
            "test",
            ["mean_mse", "median_mse", "variance_mse"],
            folded=True,
        ),
        histogram_chart(summary, "test", eyes=False).picture(
            "marcel_figure_12",
            "Marcel's Figure 12: point-to-target errors",
            "A black outline is the start shape's. A point past 14 px is a failure, as is each"
            " point of a missed face.",
            source,
        ),
    ]


def _cumulative(summary: Summary) -> Picture:
    methods = list(curves_on(summary, "test"))
    splits = summary.tested_splits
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
        for number, method in enumerate(filter(measured.get, methods)):
            errors = measured[method].per_face[measure]
            errors = np.sort(errors[~np.isnan(errors)])
            within = 100 * np.searchsorted(errors, limits, "right") / max(len(errors), 1)
            axes.plot(limits, within, markevery=(2 * number, 25), **line_style(summary, method))
    note = "Higher is better. A missed face keeps its curve under 100%."
    return canvas.picture("cumulative_error", "Cumulative error", note, origin(summary.run, splits))


def _parts(summary: Summary) -> list[Block]:
    parts = summary.run.dataset.scheme.parts()
    measured = curves_on(summary, "test")
    styles = {with_missed(m, measured[m].missed): line_style(summary, m) for m in measured}
    canvas = Canvas(3.2, styles)
    axes = canvas.panel(0.65, 9.8, "Test", "Landmark number", "Mean error (px)")
    for number, (method, measures) in enumerate(measured.items()):
        errors, finite = measures.point_errors, np.isfinite(measures.point_errors)
        with np.errstate(invalid="ignore"):
            means = np.where(finite, errors, 0).sum(axis=0) / finite.sum(axis=0)
        every = 1 + len(means) // 12
        axes.plot(means, markevery=(number % every, every), **line_style(summary, method))
    axes.set(
        xlim=(-0.5, summary.run.dataset.scheme.size - 0.5), ylim=(0, 1.08 * axes.get_ylim()[1])
    )
    axes.locator_params(axis="x", integer=True)
    _mark_parts(axes, parts, summary.run.dataset.scheme.size)
    blocks: list[Block] = [
        canvas.picture(
            "landmark_error",
            "Error by landmark",
            "Over the faces that each method found.",
            origin(summary.run, ["test"]),
        )
    ]
    if len(parts) > 1:
        note = "The mean distance from the target, over the points of each part."
        names = [part_measure(part) for part in parts]
        blocks.append(measure_table(summary, "parts", "Error by part", note, "test", names))
    return blocks


def _mark_parts(axes: Axes, parts: dict[str, list[int]], size: int) -> None:
    """Name each run of consecutive landmarks that is wide enough for its part's name."""
    for part, points in parts.items():
        for run in np.split(points, np.flatnonzero(np.diff(points) > 1) + 1):
            name = short(part, 12)
            if len(run) / size > 0.009 * len(name):
                place = axes.get_xaxis_transform()
                axes.text(run.mean(), 1, name, transform=place, ha="center", va="top", color=FAINT)
                for edge in (run[0] - 0.5, run[-1] + 0.5):
                    axes.axvline(edge, color="#dde1e7", linewidth=0.8, zorder=0)
