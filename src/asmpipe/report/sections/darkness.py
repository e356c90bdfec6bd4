"""What side light does to each method."""

from asmpipe.evaluation.summary import Summary
from asmpipe.report.answers import shared_error
from asmpipe.report.blocks import Block, Section
from asmpipe.report.columns import change, measure_columns
from asmpipe.report.labels import is_own_data, is_simulated, listing, origin, quantities
from asmpipe.report.plots import histogram_chart
from asmpipe.report.sections.accuracy import accuracy_table, jesorsky_figure
from asmpipe.report.tables import Column, Table, text_column


def darkness_section(summary: Summary) -> Section:
    if not summary.on("darkened"):
        return Section("Darkness", [])
    blocks: list[Block] = [_introduction(summary), accuracy_table(summary, "darkened")]
    if summary.on("test"):
        blocks.append(_cost(summary))
    blocks += jesorsky_figure(summary)
    if summary.has_eyes("darkened"):
        blocks.append(
            histogram_chart(summary, "darkened", eyes=True).picture(
                "marcel_figure_14",
                "Marcel's Figure 14: eye errors in the dark",
                "The distance of each eye's centre from its target. A black outline is the start"
                " shape's.",
                origin(summary.run, ["darkened"]),
                folded=is_own_data(summary.run),
            )
        )
    return Section("Darkness", blocks)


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
