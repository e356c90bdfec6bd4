"""Whether a model knows when it has failed, and by how much."""

from typing import Any

import numpy as np
import pandas as pd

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
    if any(row.failed.any() or row.known.any() for row in rows):
        blocks.append(_picture(summary, [row for row in rows if len(row.splits) == 1]))
    return Section("Confidence", blocks)


def _tested(summary: Summary, method: str) -> list[Fits]:
    return [each.fits for split in summary.tested_splits if (each := summary.get(method, split))]


def _picture(summary: Summary, rows: list[Judged]) -> Picture:
    # Imported here because it takes a second, and only methods with a confidence need it.
    from sklearn.metrics import roc_curve

    styles = {
        f"{row.method}, {row.splits[0]}": line_style(summary, row.method)
        | (DARK_STYLE if "darkened" in row.splits else {})
        for row in rows
    }
    canvas = Canvas(3.6, styles)
    roc = canvas.panel(0.65, 4.8, "ROC", "Good fits rejected (%)", "Failed fits rejected (%)")
    errors = canvas.panel(5.65, 9.8, "Calibration", "Expected error (px)", "Actual error (px)")
    for row, style in zip(rows, styles.values(), strict=True):
        scored = ~np.isnan(row.scores)
        if 0 < row.failed.sum() < scored.sum():
            good, failed, _ = roc_curve(row.failed[scored], -row.scores[scored])
            roc.plot(100 * good, 100 * failed, markevery=0.15, **style)
        if row.known.any():
            points = pd.DataFrame(row.errors[:, row.known].T, columns=["expected", "actual"])
            bins = np.ceil(CALIBRATION_BINS * points["expected"].rank(pct=True))
            errors.plot(*points.groupby(bins).mean().to_numpy().T, **style)
    reach = 1.05 * max(errors.dataLim.x1, errors.dataLim.y1, 1)
    needs = {roc: "failed and good fits", errors: "annotated shapes"}
    for axes, limit in ((roc, 101), (errors, reach)):
        if not axes.lines:
            axes.text(0.05, 0.9, f"Needs {needs[axes]}", transform=axes.transAxes, color=FAINT)
        axes.plot([0, limit], [0, limit], color=FAINT, linewidth=0.8, linestyle=":")
        axes.set(xlim=(-0.01 * limit, limit), ylim=(0, limit))
        axes.grid()
    return canvas.picture(
        "confidence",
        "The score and the expected errors",
        "Left: fits rejected as the score's threshold rises. Right: points in ten groups by their"
        " expected error, which lie on the diagonal if the model is calibrated.",
        origin(summary.run, summary.tested_splits),
    )
