"""How often the face is found, and what starting from the detector costs."""

from asmpipe.evaluation.summary import START_SHAPE, Summary
from asmpipe.report.blocks import Block, Section
from asmpipe.report.columns import measure_columns
from asmpipe.report.labels import noun, origin, split_name
from asmpipe.report.tables import Table, text_column


def detection_section(summary: Summary) -> Section:
    run = summary.run
    splits = [s for s in ("test", "darkened") if summary.get(summary.best, s, "detected")]
    if not splits or run.whole_image or not run.methods[summary.best].base:
        return Section("Detection", [])
    ours = [name for name, result in run.methods.items() if result.base]
    methods = [m for m in (*ours, START_SHAPE) if summary.get(m, splits[0], "detected")]
    found = {
        m: [summary.measures[m, "detected", s].found.tolist() for s in splits] for m in methods
    }
    distinct = [m for m in methods if m == START_SHAPE or found[m] != found.get(START_SHAPE)]
    what = noun(run)
    rates = Table(
        "detection",
        f"{what.capitalize()}s found by {run.detector}",
        f"The start shape's row counts the {what}s that the detector is sure of. A method with no"
        " row found the same ones. A method with a confidence also tries the detector's doubtful"
        " boxes, so it may find more.",
        origin(run, splits, ["detected"]),
        [
            text_column("method", distinct),
            *(
                column
                for split in splits
                for column in measure_columns(
                    summary, distinct, split, ["found", "faces"], "detected"
                )
            ),
        ],
    )
    blocks: list[Block] = [rates]
    if run.start == "given":
        blocks += [_end_to_end(summary, methods, split) for split in splits]
    return Section("Detection", blocks)


def _end_to_end(summary: Summary, methods: list[str], split: str) -> Table:
    starts = ["given", "detected"]
    names = [summary.on(split)[summary.best].main_error, "failed_fits", "jesorsky_success"]
    return Table(
        f"end_to_end_{split}",
        f"End to end, beside given boxes: {split_name(summary.run, split)}",
        "Given boxes measure alignment alone. Detected boxes measure what a user gets. The means"
        f" leave missed {noun(summary.run)}s out, and those are often the hardest, so compare"
        " the rates.",
        origin(summary.run, [split], starts),
        [
            text_column("method", methods),
            *(
                column
                for start in starts
                for column in measure_columns(
                    summary, methods, split, names, start, f"From {start} boxes"
                )
            ),
        ],
    )
