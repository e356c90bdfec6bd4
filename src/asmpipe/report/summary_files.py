"""`summary.csv`, and `summary.txt` for the terminal."""

from tabulate import tabulate

from asmpipe.evaluation.summary import START_SHAPE, Summary
from asmpipe.report.columns import measure_columns, measure_value
from asmpipe.report.labels import origin, printable, quantities
from asmpipe.report.tables import Column, columns_csv, text_column

MEASURES = (
    *("faces", "missed", "mean_error_px", "relative_error", "capped_error", "failed_fits"),
    *("mean_mse", "median_mse", "variance_mse", "failed_points"),
    *("eye_centre_px", "eye_centre_relative", "failed_eye_points"),
    *("mean_jesorsky", "median_jesorsky", "jesorsky_success", "iterations", "ms_per_face"),
)


def summary_csv(summary: Summary) -> str:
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
    return columns_csv(columns)


def summary_text(summary: Summary) -> str:
    run, methods = summary.run, list(summary.run.methods)
    columns = {"\nmethod": text_column("method", methods)}
    for split in ("test", "darkened"):
        if best := summary.get(summary.best, split):
            what = "error" if best.has_shapes else "eyes"
            names = ["mean_error_px" if best.has_shapes else "eye_centre_px", best.main_error]
            headings = (f"{split}\n{unit}" for unit in (f"{what} px", f"{what} %", "missed"))
            columns |= zip(headings, measure_columns(summary, methods, split, names), strict=True)
    columns["\nms a face"] = measure_columns(summary, methods, "test", ["ms_per_face"])[0]
    cells = [[column.shown(row)[0] for column in columns.values()] for row in range(len(methods))]
    table = tabulate(
        cells, list(columns), "plain", disable_numparse=True, stralign="right", colalign=["left"]
    )
    above = map(printable, [origin(run, ["test", "darkened"]).text, run.split_description])
    return "\n".join([*above, table, printable(f"Best model: models/{summary.best}.h5"), ""])
