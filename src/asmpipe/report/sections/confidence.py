"""Whether a model knows when it has failed, and by how much."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from asmpipe.evaluation.fits import Fits
from asmpipe.evaluation.statistics import MIN_SUBJECTS
from asmpipe.evaluation.summary import Summary
from asmpipe.report.blocks import Block, Picture, Section
from asmpipe.report.canvas import FAINT, Canvas
from asmpipe.report.columns import if_missed
from asmpipe.report.labels import Quantity, noun, origin, split_name, tally
from asmpipe.report.style import line_style
from asmpipe.report.tables import Table, Value, record_columns

CALIBRATION_BINS = 10
PANEL_WIDTH = 4.15
DARK_STYLE: dict[str, Any] = {"markerfacecolor": "white", "alpha": 0.6}
SHOWN = {key: tally(key.capitalize()) for key in ("fits", "failed", "missed")} | {
    "failure": Quantity("A failure is"),
    "roc_area": Quantity("ROC area", digits=3),
    "expected_error_px": Quantity("Expected error", "px"),
    "mean_error_px": Quantity("Actual error", "px"),
}


class Judged:
    """One method's confidence on one split or two. Each array has a row for each face."""

    def __init__(self, summary: Summary, method: str, splits: tuple[str, ...]) -> None:
        self.summary, self.method, self.splits = summary, method, splits
        parts = [summary.on(split)[method] for split in splits]
        self.missed = sum(part.missed for part in parts)
        self.has_shapes = all(part.has_shapes for part in parts)
        name = "failed_fits" if self.has_shapes else "jesorsky_success"
        outcomes = np.concatenate([part.per_face[name] for part in parts])
        scores = np.concatenate([part.fits.scores for part in parts])
        self.scores = np.where(np.isnan(outcomes), np.nan, scores)
        self.failed = (outcomes == (1 if self.has_shapes else 0)) & ~np.isnan(scores)
        self.has_both_outcomes = 0 < self.failed.sum() < np.isfinite(self.scores).sum()
        # (2, N, n): each point's expected and actual error, both NaN unless both are known.
        self.errors = np.hstack([[part.fits.expected_errors, part.point_errors] for part in parts])
        self.known = np.isfinite(self.errors).all(axis=0) & self.has_shapes
        self.errors[:, ~self.known] = np.nan

    def record(self) -> dict[str, Value]:
        sample = self.summary.sample(*self.splits)
        expected, actual = np.nansum(self.errors, axis=2)
        return {
            "method": self.method,
            "split": " and ".join(split_name(self.summary.run, split) for split in self.splits),
            "failure": "error over 10%" if self.has_shapes else "Jesorsky 0.25 or more",
            "fits": int(np.isfinite(self.scores).sum()),
            "failed": int(self.failed.sum()),
            "roc_area": sample.roc_area(self.scores, self.failed),
            "expected_error_px": sample.ratio(expected, self.known.sum(axis=1)),
            "mean_error_px": sample.ratio(actual, self.known.sum(axis=1)),
            "missed": self.missed,
        }


Styles = dict[Judged, dict[str, Any]]


def confidence_section(summary: Summary) -> Section:
    splits = summary.tested_splits
    rows = [
        Judged(summary, method, group)
        for method in summary.run.methods
        if any(np.isfinite(fits.scores).any() for fits in _tested(summary, method))
        for group in dict.fromkeys([*((split,) for split in splits), tuple(splits)])
    ]
    if not rows:
        return Section("Confidence", [])
    note = (
        "The ROC area is the chance that a good fit scores above a failed one: 0.5 is a guess, and"
        " 1 is perfect. It needs fits of both kinds, and its interval needs each from"
        f" {MIN_SUBJECTS} subjects."
    ) + if_missed(summary, f"A missed {noun(summary.run)} has no score.")
    title = "How well the score picks out failed fits"
    columns = record_columns([row.record() for row in rows], SHOWN)
    blocks: list[Block] = [Table("confidence", title, note, origin(summary.run, splits), columns)]
    single = [row for row in rows if len(row.splits) == 1]
    if any(row.has_both_outcomes or row.known.any() for row in single):
        blocks.append(_picture(summary, single))
    return Section("Confidence", blocks)


def _tested(summary: Summary, method: str) -> list[Fits]:
    return [each.fits for split in summary.tested_splits if (each := summary.get(method, split))]


def _picture(summary: Summary, rows: list[Judged]) -> Picture:
    """It has only the panels that some row can fill."""
    styles = {
        row: line_style(summary, row.method) | (DARK_STYLE if "darkened" in row.splits else {})
        for row in rows
    }
    canvas = Canvas(3.6, {f"{row.method}, {row.splits[0]}": styles[row] for row in rows})
    panels = {
        _draw_roc: {row: styles[row] for row in rows if row.has_both_outcomes},
        _draw_calibration: {row: styles[row] for row in rows if row.known.any()},
    }
    drawn = [draw for draw, own in panels.items() if own]
    lefts = (0.65, 5.65) if len(drawn) == 2 else (3.15,)
    notes = [draw(canvas, left, panels[draw]) for draw, left in zip(drawn, lefts, strict=True)]
    source = origin(summary.run, summary.tested_splits)
    return canvas.picture("confidence", "The model's own view of its fits", " ".join(notes), source)


def _draw_roc(canvas: Canvas, left: float, styles: Styles) -> str:
    """Returns the panel's note."""
    # Imported here because it takes a second, and only methods with a confidence need it.
    from sklearn.metrics import roc_curve

    axes = canvas.panel(
        left, left + PANEL_WIDTH, "ROC", "Good fits rejected (%)", "Failed fits rejected (%)"
    )
    for row, style in styles.items():
        scored = ~np.isnan(row.scores)
        good, failed, _ = roc_curve(row.failed[scored], -row.scores[scored])
        axes.plot(100 * good, 100 * failed, markevery=0.15, **style)
    _draw_diagonal(axes, 101)
    return "The ROC curve shows the fits that are rejected as the score's threshold rises."


def _draw_calibration(canvas: Canvas, left: float, styles: Styles) -> str:
    """Returns the panel's note."""
    axes = canvas.panel(
        left, left + PANEL_WIDTH, "Calibration", "Expected error (px)", "Actual error (px)"
    )
    for row, style in styles.items():
        points = pd.DataFrame(row.errors[:, row.known].T, columns=["expected", "actual"])
        bins = np.ceil(CALIBRATION_BINS * points["expected"].rank(pct=True))
        axes.plot(*points.groupby(bins).mean().to_numpy().T, **style)
    _draw_diagonal(axes, 1.05 * max(axes.dataLim.x1, axes.dataLim.y1, 1))
    return (
        "The calibration puts the points in ten groups by their expected error. The groups lie on"
        " the diagonal if the model's expectations are right."
    )


def _draw_diagonal(axes: Axes, limit: float) -> None:
    axes.plot([0, limit], [0, limit], color=FAINT, linewidth=0.8, linestyle=":")
    axes.set(xlim=(-0.01 * limit, limit), ylim=(0, limit))
    axes.grid()
