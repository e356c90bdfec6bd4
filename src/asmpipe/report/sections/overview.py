"""All methods at a glance, and the evidence for the one recommended."""

from asmpipe.evaluation.summary import START_SHAPE, Summary
from asmpipe.report.blocks import Picture, Section
from asmpipe.report.columns import change, measure_columns
from asmpipe.report.labels import Quantity, noun, origin, quantities
from asmpipe.report.plots import Bars, bar_chart
from asmpipe.report.tables import Column, Table, text_column

STANDINGS = {1: "worse", 0: "cannot be told apart", -1: "better"}


def ranked(summary: Summary) -> list[str]:
    """In the order that makes the choice. The start shape is last."""
    methods = sorted(summary.run.methods, key=summary.deciding_error)
    return methods + [START_SHAPE] * (START_SHAPE in summary.on("test"))


def overview_picture(summary: Summary) -> Picture | None:
    panels = [Bars(s, summary.on(s)[summary.best].main_error) for s in summary.tested_splits]
    if not panels:
        return None
    if panels[0].measure != panels[-1].measure:
        # Only the eyes are known in the dark, so they need their lit figure beside them.
        panels.insert(1, panels[0]._replace(measure="eye_centre_relative"))
    note = (
        "The methods are in the order of their errors on the evaluation set."
        if summary.on("evaluation")
        else f"Each {noun(summary.run)} is fitted by the model of a fold that did not train on it."
        if summary.run.config.get("folds")
        else "Nothing was trained on this dataset."
    )
    if START_SHAPE in summary.on("test"):
        note += " The start shape is the mean shape placed in the box, before any fitting."
    if len(summary.run.methods) > 1:
        note += " Overlapping intervals can hide a difference that the Ranking shows."
    chart = bar_chart(summary, ranked(summary), panels)
    source = origin(summary.run, summary.tested_splits)
    return chart.picture("overview", "Error of every method", note, source)


def ranking_section(summary: Summary) -> Section:
    best, tested = summary.best, summary.on("test")
    if len(tested) < 2:
        return Section("Ranking", [])
    methods, what = ranked(summary), noun(summary.run)
    gaps = [None if m == best else tested[m].minus(tested[best], "capped_error") for m in methods]
    gap = change(quantities(summary.run)["capped_error"], "Difference")
    standings = [STANDINGS[gap.sign] if gap else "recommended" for gap in gaps]
    choice = (
        "The evaluation set alone chooses. Paired differences on the test set check the choice."
        if summary.on("evaluation")
        else "The differences are paired."
    )
    table = Table(
        "ranking",
        f"Why {best} is recommended",
        f"The capped error is the mean relative error with no {what} counting for more than 100%,"
        f" which is what a missed {what} counts for. {choice}",
        origin(summary.run, ["test"]),
        [
            text_column("method", methods),
            *measure_columns(summary, methods, "evaluation", ["capped_error"]),
            *measure_columns(summary, methods, "test", ["capped_error"]),
            Column("difference", gap, gaps, f"Test, against {best}"),
            Column("standing", Quantity("Standing"), standings, f"Test, against {best}"),
        ],
    )
    return Section("Ranking", [table])
