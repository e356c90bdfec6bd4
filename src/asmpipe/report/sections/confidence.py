"""Whether a model knows when it has failed, and by how much."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from asmpipe.arrays import Array
from asmpipe.evaluation.measures import Measures
from asmpipe.evaluation.statistics import MIN_SUBJECTS
from asmpipe.evaluation.summary import Summary
from asmpipe.report.blocks import Block, Picture, Section
from asmpipe.report.canvas import FAINT, Canvas
from asmpipe.report.labels import Quantity, origin, split_name
from asmpipe.report.style import line_style
from asmpipe.report.tables import Column, Table, text_column

CALIBRATION_BINS = 10
SPLIT_LOOKS: dict[str, dict[str, Any]] = {
    "test": {},
    "darkened": {"markerfacecolor": "white", "alpha": 0.6},
}


@dataclass(frozen=True)
class Judged:
    """One method's confidence on one split or two, a row a face."""

    method: str
    splits: tuple[str, ...]
    rule: str
    missed: int
    scores: Array  # NaN where the face was missed or cannot be judged
    failed: Array
    expected: Array  # (N, n) pixels. Both are NaN where either is unknown
    actual: Array


def _judged(summary: Summary, method: str, splits: tuple[str, ...]) -> Judged:
    parts: list[Measures] = [summary.on(split)[method] for split in splits]
    if all(part.has_shapes for part in parts):
        rule, failures = "error over 10%", [part.per_face["failed_fits"] for part in parts]
    else:
        rule = "Jesorsky 0.25 or more"
        failures = [1 - part.per_face["jesorsky_success"] for part in parts]
    failed = np.concatenate(failures)
    scores = np.concatenate([part.fits.scores for part in parts])
    expected = np.concatenate([part.fits.expected_errors for part in parts])
    actual = np.concatenate([part.point_errors for part in parts])
    known = np.isfinite(expected + actual) & all(part.has_shapes for part in parts)
    return Judged(
        method,
        splits,
        rule,
        sum(part.missed for part in parts),
        np.where(np.isnan(failed), np.nan, scores),
        (failed == 1) & ~np.isnan(scores),
        np.where(known, expected, np.nan),
        np.where(known, actual, np.nan),
    )


def confidence_section(summary: Summary) -> Section:
    splits = tuple(split for split in ("test", "darkened") if summary.on(split))
    groups = [(split,) for split in splits] + [splits] * (len(splits) > 1)
    rows = [
        _judged(summary, method, group)
        for method in summary.run.methods
        if any(np.isfinite(summary.on(split)[method].fits.scores).any() for split in splits)
        for group in groups
    ]
    if not rows:
        return Section("Confidence", [])
    blocks: list[Block] = [_table(summary, rows)]
    if any(row.failed.any() or np.isfinite(row.actual).any() for row in rows):
        blocks.append(_picture(summary, rows))
    return Section("Confidence", blocks)


def _table(summary: Summary, rows: list[Judged]) -> Table:
    run = summary.run
    samples = [(summary.sample(*row.splits), row) for row in rows]
    expected, actual = (
        [
            sample.ratio(np.nansum(getattr(row, name), axis=1), np.isfinite(row.actual).sum(axis=1))
            for sample, row in samples
        ]
        for name in ("expected", "actual")
    )
    areas = [sample.roc_area(row.scores, row.failed) for sample, row in samples]
    return Table(
        "confidence",
        "How well the score picks out failed fits",
        "The ROC area is the chance that a good fit scores above a failed one: 0.5 is a guess, and"
        " 1 is perfect. It needs fits of both kinds, and its interval needs each from"
        f" {MIN_SUBJECTS} subjects. A missed face has no score.",
        origin(run, rows[-1].splits),
        [
            text_column("method", (row.method for row in rows)),
            text_column(
                "split", (" and ".join(split_name(run, s) for s in r.splits) for r in rows)
            ),
            text_column("failure", (row.rule for row in rows), "A failure is"),
            Column(
                "fits", Quantity("Fits", digits=0), [int(np.isfinite(r.scores).sum()) for r in rows]
            ),
            Column("failed", Quantity("Failed", digits=0), [int(row.failed.sum()) for row in rows]),
            Column("roc_area", Quantity("ROC area", digits=3), areas),
            Column("expected_error_px", Quantity("Expected error", "px"), expected),
            Column("mean_error_px", Quantity("Actual error", "px"), actual),
            Column("missed", Quantity("Missed", digits=0), [row.missed for row in rows]),
        ],
    )


def _calibration(row: Judged) -> Array:
    """(2, bins): the mean expected and actual errors of points, binned by the expected one."""
    known = ~np.isnan(row.actual)
    points = pd.DataFrame({"expected": row.expected[known], "actual": row.actual[known]})
    bins = np.ceil(CALIBRATION_BINS * points["expected"].rank(pct=True))
    return points.groupby(bins).mean().to_numpy().T


def _picture(summary: Summary, rows: list[Judged]) -> Picture:
    # Imported here because it takes a second, and only methods with a confidence need it.
    from sklearn.metrics import roc_curve

    single = [row for row in rows if len(row.splits) == 1]
    styles = {
        f"{row.method}, {row.splits[0]}": line_style(summary, row.method)
        | SPLIT_LOOKS[row.splits[0]]
        for row in single
    }
    canvas = Canvas(3.6, styles)
    roc = canvas.panel(0.65, 4.8, "ROC", "Good fits rejected (%)", "Failed fits rejected (%)")
    errors = canvas.panel(5.65, 9.8, "Calibration", "Expected error (px)", "Actual error (px)")
    for row, style in zip(single, styles.values(), strict=True):
        scored = ~np.isnan(row.scores)
        if 0 < row.failed.sum() < scored.sum():
            good, failed, _ = roc_curve(row.failed[scored], -row.scores[scored])
            roc.plot(100 * good, 100 * failed, markevery=0.15, **style)
        if (calibration := _calibration(row)).size:
            errors.plot(*calibration, **style)
    reach = 1.05 * max(errors.dataLim.x1, errors.dataLim.y1, 1)
    for axes, limit, need in (
        (roc, 101, "failed and good fits"),
        (errors, reach, "annotated shapes"),
    ):
        if not axes.lines:
            axes.text(0.05, 0.9, f"Needs {need}", transform=axes.transAxes, color=FAINT)
        axes.plot([0, limit], [0, limit], color=FAINT, linewidth=0.8, linestyle=":")
        axes.set(xlim=(-0.01 * limit, limit), ylim=(0, limit))
        axes.grid()
    return canvas.picture(
        "confidence",
        "The score and the expected errors",
        "Left: fits rejected as the score's threshold rises. Right: points in ten groups by their"
        " expected error, which lie on the diagonal if the model is calibrated.",
        origin(summary.run, rows[-1].splits),
    )
