"""`summary.csv`, and `summary.txt` for the terminal."""

from pathlib import Path

from asmpipe.evaluation.summary import START_SHAPE, Summary
from asmpipe.io.atomic import write_text
from asmpipe.report.columns import measure_columns, measure_value
from asmpipe.report.labels import origin, printable, quantities
from asmpipe.report.tables import Column, text_column, write_columns

MEASURES = (
    *("faces", "missed", "mean_error_px", "relative_error", "capped_error", "failed_fits"),
    *("mean_mse", "median_mse", "variance_mse", "failed_points"),
    *("eye_centre_px", "eye_centre_relative", "failed_eye_points"),
    *("mean_jesorsky", "median_jesorsky", "jesorsky_success", "iterations", "ms_per_face"),
)


def write_summary_csv(summary: Summary, path: Path) -> None:
    run = summary.run
    rows = {key: found for key, found in summary.measures.items() if key[0] != START_SHAPE}
    methods, starts, splits = zip(*rows, strict=True)
    data = {split: origin(run, [split]).data for split in set(splits)}
    shown = quantities(run)
    columns = [
        text_column("method", methods),
        text_column("start", starts),
        text_column("split", splits),
        text_column("data", (data[split] for split in splits)),
        *(
            Column(name, shown[name], [measure_value(found, name) for found in rows.values()])
            for name in MEASURES
        ),
    ]
    write_columns(path, columns)


def write_summary_text(summary: Summary, path: Path) -> None:
    methods = list(summary.run.methods)
    lines = [origin(summary.run, ["test", "darkened"]).text]
    cells = [["", "method", *map(printable, methods)]]
    for split in ("test", "darkened"):
        if (best := summary.get(summary.best, split)) is None:
            continue
        names = ["mean_error_px" if best.has_shapes else "eye_centre_px", best.main_error]
        columns = measure_columns(summary, methods, split, names)
        what = "error" if best.has_shapes else "eyes"
        for top, unit, column in zip(
            (split, "", ""), (f"{what} px", f"{what} %", "missed"), columns, strict=True
        ):
            cells.append([top, unit, *(column.shown(row)[0] for row in range(len(methods)))])
    time = measure_columns(summary, methods, "test", ["ms_per_face"])[0]
    cells.append(["", "ms a face", *(time.shown(row)[0] for row in range(len(methods)))])
    widths = [max(map(len, column)) for column in cells]
    for first, *others in zip(*cells, strict=True):
        padded = (cell.rjust(width) for cell, width in zip(others, widths[1:], strict=True))
        lines.append("  ".join([first.ljust(widths[0]), *padded]).rstrip())
    lines.append(f"Best model: models/{summary.best}.h5")
    write_text(path, "".join(f"{printable(line)}\n" for line in lines))
