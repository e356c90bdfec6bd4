"""`summary.csv`, and `summary.txt` for the terminal."""

from tabulate import tabulate

from asmpipe.datasets.faces import SPLITS
from asmpipe.evaluation.summary import START_SHAPE, Summary
from asmpipe.report.columns import measure_columns
from asmpipe.report.labels import origin, printable, quantities
from asmpipe.report.tables import columns_csv, record_columns, text_column

MEASURES = (
    *("faces", "missed", "mean_error_px", "relative_error", "capped_error", "failed_fits"),
    *("mean_mse", "median_mse", "variance_mse", "failed_points"),
    *("eye_centre_px", "eye_centre_relative", "failed_eye_points"),
    *("mean_jesorsky", "median_jesorsky", "jesorsky_success", "iterations", "ms_per_face"),
)


def summary_csv(summary: Summary) -> str:
    data = {split: origin(summary.run, [split]).data for split in SPLITS}
    records = [
        {"method": method, "start": start, "split": split, "data": data[split]}
        | {name: measures.value(name) for name in MEASURES}
        for (method, start, split), measures in summary.measures.items()
        if method != START_SHAPE
    ]
    return columns_csv(record_columns(records, quantities(summary.run)))


def summary_text(summary: Summary) -> str:
    run, methods = summary.run, list(summary.run.methods)
    columns = {"\n\nmethod": text_column("method", methods)}
    for split, word in {"test": "test", "darkened": "dark"}.items():
        if best := summary.get(summary.best, split):
            what = "error" if best.has_shapes else "eyes"
            names = ["mean_error_px" if best.has_shapes else "eye_centre_px", best.main_error]
            headings = f"{word}\n{what}\npx", f"{word}\n{what}\n%", f"{word}\nfaces\nmissed"
            columns |= zip(headings, measure_columns(summary, methods, split, names), strict=True)
    columns["\nms a\nface"] = measure_columns(summary, methods, "test", ["ms_per_face"])[0]
    cells = [[column.shown(row)[0] for column in columns.values()] for row in range(len(methods))]
    table = tabulate(
        cells, list(columns), "plain", disable_numparse=True, stralign="right", colalign=["left"]
    )
    above = map(printable, [origin(run, ["test", "darkened"]).text, run.split_description])
    return "\n".join([*above, table, printable(f"Best model: models/{summary.best}.h5"), ""])
