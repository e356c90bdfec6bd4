"""Each variant against the method that it is made from, which is how an ablation is read."""

from asmpipe.evaluation.summary import Summary
from asmpipe.report.blocks import Section
from asmpipe.report.columns import change, measure_columns
from asmpipe.report.labels import origin, quantities, settings_text, split_name
from asmpipe.report.plots import cumulative_picture
from asmpipe.report.tables import Column, Table, text_column


def variants_section(summary: Summary) -> Section:
    run = summary.run
    varied = dict.fromkeys(summary.base(m) for m in run.methods if not summary.is_faithful(m))
    methods = [
        method
        for base in varied
        for method in sorted(run.methods, key=lambda name: name != base)
        if summary.base(method) == base
    ]
    if not methods or not summary.on("test"):
        return Section("Variants", [])
    errors = {
        split: "mean_error_px" if summary.has_shapes(split) else "eye_centre_px"
        for split in ("test", "darkened")
        if summary.on(split)
    }
    columns = [
        text_column("method", methods),
        text_column("differs_in", (_differences(summary, method) for method in methods)),
    ]
    for split, name in errors.items():
        measured = summary.on(split)
        gaps = [
            measured[m].minus(measured[summary.base(m)], name) if _has_base(summary, m) else None
            for m in methods
        ]
        gap = change(quantities(run)[name], "Against its base")
        columns += measure_columns(summary, methods, split, [name])
        columns.append(Column(f"{split}_change", gap, gaps, split_name(run, split).capitalize()))
    note = (
        "Where a variant turns one improvement off, a positive change is what that improvement is"
        " worth. Each variant has its own search of settings, and none counts towards the claims."
    )
    table = Table("variants", "Variants and ablations", note, origin(run, errors), columns)
    curves = cumulative_picture(summary, methods, "variants", "Cumulative error of the variants")
    return Section("Variants", [table, curves])


def _has_base(summary: Summary, method: str) -> bool:
    return not summary.is_faithful(method) and summary.is_faithful(summary.base(method))


def _differences(summary: Summary, method: str) -> str:
    if not _has_base(summary, method):
        return (
            "" if summary.is_faithful(method) else f"Its base, {summary.base(method)}, was not run"
        )
    models = (summary.run.methods[name].model for name in (method, summary.base(method)))
    own, base = ({**model.settings, **model.search} for model in models)
    return settings_text({key: value for key, value in own.items() if base.get(key) != value})
