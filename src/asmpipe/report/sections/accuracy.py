"""How close the fits come on the lit test set."""

from itertools import product

import numpy as np

from asmpipe.evaluation.measures import LITERATURE
from asmpipe.evaluation.summary import Summary
from asmpipe.report.blocks import Block, Picture, Section
from asmpipe.report.canvas import WIDTH, Canvas
from asmpipe.report.columns import if_missed, means_note, measure_table
from asmpipe.report.labels import is_own_data, noun, origin, quantities, split_name
from asmpipe.report.plots import Bars, bar_chart, curves_on, histogram_chart
from asmpipe.report.sections.landmarks import landmark_blocks
from asmpipe.report.style import line_groups, line_style

CURVE_LIMIT_PERCENT = 25


def accuracy_section(summary: Summary) -> Section:
    if not summary.on("test"):
        return Section("Accuracy", [])
    blocks: list[Block] = [
        accuracy_table(summary, "test"),
        _cumulative(summary),
        *(_literature(summary, s) for s in summary.tested_splits if summary.has_shapes(s)),
    ]
    if summary.has_shapes("test"):
        blocks += landmark_blocks(summary) + _marcel_figures(summary)
    if not summary.on("darkened"):
        blocks += jesorsky_figure(summary)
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
        "An error is the distance from a found point to its annotation."
        + " A failed fit has a mean error over 10%." * summary.has_shapes(split)
        + " Jesorsky's measure is the worse eye's error over the eye distance."
        * summary.has_eyes(split)
        + means_note(summary),
        split,
        [*names, "mean_jesorsky", "jesorsky_success", "ms_per_face", "faces"],
    )


def jesorsky_figure(summary: Summary) -> list[Picture]:
    """Empty where no eyes are annotated."""
    splits = list(filter(summary.has_eyes, summary.tested_splits))
    if not splits:
        return []
    panels = [Bars(s, name) for name in ("mean_jesorsky", "median_jesorsky") for s in splits]
    picture = bar_chart(summary, list(curves_on(summary, splits[0])), panels).picture(
        "marcel_figure_13",
        "Marcel's Figure 13: mean and median of Jesorsky's measure",
        "The worse eye's error over the eye distance. Under 0.25 counts as a success.",
        origin(summary.run, splits),
        folded=is_own_data(summary.run),
    )
    return [picture]


def _literature(summary: Summary, split: str) -> Block:
    what = noun(summary.run)
    corners = "the distance between its outer eye corners, or over " * summary.has_eyes(split)
    return measure_table(
        summary,
        f"nme_{split}",
        f"The literature's measures: {split_name(summary.run, split)}",
        f"The NME is a {what}'s mean point error over {corners}the square root of the area of the"
        " box around its points." + means_note(summary),
        split,
        LITERATURE,
        folded=is_own_data(summary.run) and (split != "test" or not summary.has_eyes(split)),
    )


def _marcel_figures(summary: Summary) -> list[Block]:
    source, what = origin(summary.run, ["test"]), noun(summary.run)
    folded = is_own_data(summary.run)
    panels = [Bars("test", "mean_mse"), Bars("test", "median_mse")]
    return [
        bar_chart(summary, list(curves_on(summary, "test")), panels).picture(
            "marcel_figure_11",
            "Marcel's Figure 11: mean and median MSE",
            "A mean far above the median comes from a few failed fits.",
            source,
            folded,
        ),
        measure_table(
            summary,
            "mse",
            "Mean, median and variance of the MSE",
            f"A {what}'s MSE is the mean square error over its coordinates.",
            "test",
            ["mean_mse", "median_mse", "variance_mse"],
            folded=True,
        ),
        histogram_chart(summary, "test", eyes=False).picture(
            "marcel_figure_12",
            "Marcel's Figure 12: point-to-target errors",
            "A black outline is the start shape's. A point past 14 px is a failure."
            + if_missed(summary, f"So is each point of a missed {what}."),
            source,
            folded,
        ),
    ]


def _cumulative(summary: Summary) -> Picture:
    groups, splits = line_groups(summary, curves_on(summary, "test")), summary.tested_splits
    legends = [{method: line_style(summary, method) for method in group} for group in groups]
    canvas, what = Canvas(3.5 if len(groups) == 1 else 2.8, *legends), noun(summary.run)
    step = WIDTH / len(splits)
    limits = np.linspace(0, CURVE_LIMIT_PERCENT, 201)
    for (row, legend), (place, split) in product(enumerate(legends), enumerate(splits)):
        measured = summary.on(split)
        measure = measured[summary.best].main_error
        axes = canvas.panel(
            place * step + 0.65,
            (place + 1) * step - 0.2,
            split_name(summary.run, split).capitalize(),
            quantities(summary.run)[measure].heading,
            f"{what.capitalize()}s within that error (%)",
            row,
        )
        axes.set(xlim=(0, CURVE_LIMIT_PERCENT), ylim=(0, 101))
        axes.grid()
        for number, method in enumerate(filter(measured.get, legend)):
            errors = measured[method].per_face[measure]
            errors = np.sort(errors[~np.isnan(errors)])
            within = 100 * np.searchsorted(errors, limits, "right") / max(len(errors), 1)
            axes.plot(limits, within, markevery=(3 * number, 25), **legend[method])
    note = "Higher is better." + if_missed(summary, f"A missed {what} keeps its curve under 100%.")
    return canvas.picture("cumulative_error", "Cumulative error", note, origin(summary.run, splits))
