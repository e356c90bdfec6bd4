"""What side light does to each method."""

from asmpipe.evaluation.summary import Summary
from asmpipe.report.answers import shared_error
from asmpipe.report.blocks import Block, Section
from asmpipe.report.columns import change, measure_columns
from asmpipe.report.labels import is_own_data, is_simulated, listing, origin, quantities
from asmpipe.report.plots import Bars, bar_chart, curves_on, histogram_chart
from asmpipe.report.sections.accuracy import accuracy_table
from asmpipe.report.tables import Column, Table, text_column


def darkness_section(summary: Summary) -> Section:
    run = summary.run
    splits = [split for split in ("test", "darkened") if summary.has_eyes(split)]
    blocks: list[Block] = []
    if summary.on("darkened"):
        blocks += [_introduction(summary), accuracy_table(summary, "darkened")]
        if summary.on("test"):
            blocks.append(_cost(summary))
    if splits:
        panels = [Bars(s, name) for name in ("mean_jesorsky", "median_jesorsky") for s in splits]
        blocks.append(
            bar_chart(summary, list(curves_on(summary, splits[0])), panels).picture(
                "marcel_figure_13",
                "Marcel's Figure 13: mean and median of Jesorsky's measure",
                "The worse eye's error over the eye distance. Under 0.25 counts as a success.",
                origin(run, splits),
                folded=is_own_data(run),
            )
        )
    if "darkened" in splits:
        blocks.append(
            histogram_chart(summary, "darkened", eyes=True).picture(
                "marcel_figure_14",
                "Marcel's Figure 14: eye errors in the dark",
                "The distance of each eye's centre from its target. A black outline is the start"
                " shape's.",
                origin(run, ["darkened"]),
                folded=is_own_data(run),
            )
        )
    return Section("Darkness" if summary.on("darkened") else "Eyes", blocks)


def _introduction(summary: Summary) -> str:
    shadowed = [name for name, each in summary.run.methods.items() if each.trained_with_shadows]
    sentences = []
    if is_simulated(summary.run, "darkened"):
        sentences.append(
            "The dataset has no darkened images, so these are its test images under simulated"
            " side light, from a light model that no method trains with."
        )
    if not summary.has_shapes("darkened"):
        sentences.append("Only the eyes of the darkened faces are annotated.")
    sentences.append(
        f"Trained with synthetic shadows: {listing(shadowed)}."
        if shadowed
        else "No method of this run trained with shadows."
    )
    return " ".join(sentences)


def _cost(summary: Summary) -> Table:
    dark = summary.on("darkened")
    lit = {method: summary.lit(method) for method in dark}
    methods, words = list(dark), {True: "yes", False: "no", None: None}
    shadows = {name: words[each.trained_with_shadows] for name, each in summary.run.methods.items()}
    name = shared_error(lit[summary.best], dark[summary.best])
    shown = quantities(summary.run)
    return Table(
        "darkness_cost",
        "The cost of darkness",
        "The darkened set's error less that of the same subjects in the test set.",
        origin(summary.run, ["test", "darkened"]),
        [
            text_column("method", methods),
            *(
                Column(f"test_{key}", shown[key], [lit[m].value(key) for m in methods], "Test")
                for key in (name, "missed")
            ),
            *measure_columns(summary, methods, "darkened", [name]),
            Column(
                "cost",
                change(shown[name], "Cost"),
                [dark[method][name] - lit[method][name] for method in methods],
            ),
            text_column("trained_with_shadows", map(shadows.get, methods)),
        ],
    )
