"""Tables and columns of measures, with a row a method."""

from collections.abc import Sequence
from dataclasses import replace

from asmpipe.evaluation.summary import Summary
from asmpipe.report.labels import Quantity, noun, origin, quantities, split_name
from asmpipe.report.tables import Column, Table, text_column


def measure_columns(
    summary: Summary,
    methods: Sequence[str],
    split: str,
    names: Sequence[str],
    start: str | None = None,
    group: str | None = None,
) -> list[Column]:
    """The named measures, and then the missed faces. Their group is the split's name by default."""
    shown = quantities(summary.run)
    group = split_name(summary.run, split).capitalize() if group is None else group
    prefix = f"{start}_{split}" if start else split

    measured = [summary.get(method, split, start) for method in methods]
    values = {n: [m.value(n) if m else None for m in measured] for n in (*names, "missed")}
    return [Column(f"{prefix}_{name}", shown[name], values[name], group) for name in values]


def measure_table(
    summary: Summary,
    name: str,
    title: str,
    note: str,
    split: str,
    names: Sequence[str],
    folded: bool = False,
) -> Table:
    methods = list(summary.on(split))
    columns = [text_column("method", methods), *measure_columns(summary, methods, split, names)]
    return Table(name, title, note, origin(summary.run, [split]), columns, folded)


def if_missed(summary: Summary, sentences: str) -> str:
    """`sentences` on missed faces, after a space, or nothing in a run that missed none."""
    return f" {sentences}" if any(each.missed for each in summary.measures.values()) else ""


def means_note(summary: Summary) -> str:
    what = noun(summary.run)
    return if_missed(
        summary, f"Means are over the {what}s found. A missed {what} fails in every rate."
    )


def change(quantity: Quantity, name: str) -> Quantity:
    return replace(quantity, name=name, signed=True)
