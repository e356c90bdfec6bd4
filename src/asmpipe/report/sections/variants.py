"""Each variant against the method that it is made from, which is how an ablation is read."""

from asmpipe.evaluation.summary import Summary
from asmpipe.report.blocks import Block, Section
from asmpipe.report.columns import measure_columns
from asmpipe.report.labels import origin, settings_text
from asmpipe.report.plots import Bars, bar_chart, pixel_error
from asmpipe.report.tables import Column, Table, text_column


def variants_section(summary: Summary) -> Section:
    run = summary.run
    varied = dict.fromkeys(
        summary.base(name)
        for name, each in run.methods.items()
        if each.base and not summary.is_faithful(name)
    )
    methods = [
        method
        for base in varied
        for method in sorted(run.methods, key=lambda name: name != base)
        if summary.base(method) == base
    ]
    if not methods or not summary.on("test"):
        return Section("Variants", [])
    panels = [Bars(split, pixel_error(summary, split), True) for split in summary.tested_splits]
    paired = [method for method in methods if _has_base(summary, method)]
    columns = [
        text_column("method", methods),
        text_column("differs_in", (_differences(summary, method) for method in methods)),
    ]
    for panel in panels:
        columns += measure_columns(summary, methods, panel.split, [panel.measure])
        gaps = [panel.estimate(summary, method) if method in paired else None for method in methods]
        columns.append(
            Column(f"{panel.split}_change", panel.quantity(summary), gaps, columns[-1].group)
        )
    source = origin(run, summary.tested_splits)
    note = "Each variant has its own search of settings, and none counts towards the claims."
    blocks: list[Block] = [Table("variants", "Variants and ablations", note, source, columns)]
    if paired:
        blocks.append(
            bar_chart(summary, paired, panels).picture(
                "variants",
                "Each variant against its base method",
                "The changes are paired. Where a variant turns one improvement off, a positive"
                " change is what that improvement is worth.",
                source,
            )
        )
    return Section("Variants", blocks)


def _has_base(summary: Summary, method: str) -> bool:
    base = summary.base(method)
    return base != method and base in summary.run.methods


def _differences(summary: Summary, method: str) -> str:
    """From its base where that was run, and else from its paper."""
    own = summary.run.methods[method]
    if _has_base(summary, method):
        base = summary.run.methods[summary.base(method)].settings
        return settings_text(
            {k: value for k, value in own.settings.items() if base.get(k) != value}
        )
    if own.departures:
        return f"From the paper: {settings_text(own.departures)}"
    return "" if summary.base(method) == method else f"Its base, {own.base}, was not run"
