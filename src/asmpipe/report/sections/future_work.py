"""What each paper proposed to do next, against the methods that it was meant to improve on."""

from asmpipe.evaluation.summary import Summary
from asmpipe.report.blocks import Section
from asmpipe.report.columns import measure_columns
from asmpipe.report.labels import origin
from asmpipe.report.plots import Bars, pixel_error
from asmpipe.report.tables import Column, Table, text_column

TITLE = "Future work"
PAIRS = ("lbp-aam", "aam"), ("lbp-aam", "lbp-divided"), ("asm-hierarchical", "asm-svm")
PROPOSALS = {
    "lbp-aam": "Marcel's proposal: an Active Appearance Model on the divided square's LBP",
    "asm-hierarchical": "Le and Vo's proposal: the whole shape first, and then each part",
}
STANDINGS = {-1: "clearly lower", 0: "not clearly different", 1: "clearly higher"}


def future_work_section(summary: Summary) -> Section:
    pairs = [pair for pair in PAIRS if all(summary.get(method, "test") for method in pair)]
    if not pairs:
        return Section(TITLE, [])
    methods, bases = zip(*pairs, strict=True)
    columns = [text_column("method", methods), text_column("against", bases)]
    findings: dict[tuple[str, str], list[str]] = {pair: [] for pair in pairs}
    for split in summary.tested_splits:
        panel, measured = Bars(split, pixel_error(summary, split), True), summary.on(split)
        gaps = [measured[new].minus(measured[base], panel.measure) for new, base in pairs]
        error, missed = measure_columns(summary, methods, split, [panel.measure])
        change = Column(f"{split}_change", panel.quantity(summary), gaps, error.group)
        columns += [error, change, missed]
        for pair, gap in zip(pairs, gaps, strict=True):
            findings[pair].append(f"{STANDINGS[gap.sign]} on the {split} set")
    paragraphs = {method: f"{method} is {PROPOSALS[method]}." for method in methods}
    for (method, base), found in findings.items():
        paragraphs[method] += f" Against {base}, its error is {' and '.join(found)}."
    table = Table(
        "future_work",
        "The papers' future work, against its bases",
        "Each change is a paired difference. A negative one means that the proposal is better.",
        origin(summary.run, summary.tested_splits),
        columns,
    )
    return Section(TITLE, [*paragraphs.values(), table])
