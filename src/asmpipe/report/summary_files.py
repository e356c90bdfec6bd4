"""`summary.csv`, `face_errors.csv`, and `summary.txt` for the terminal."""

import numpy as np
from tabulate import tabulate

from asmpipe.datasets.faces import SPLITS
from asmpipe.evaluation.measures import LITERATURE
from asmpipe.evaluation.summary import START_SHAPE, Summary
from asmpipe.io.formats.tables import csv_line
from asmpipe.report.columns import measure_columns
from asmpipe.report.labels import noun, numbers_in_images, origin, printable, quantities
from asmpipe.report.tables import CSV_DECIMALS, columns_csv, record_columns, text_column

MEASURES = (
    *("faces", "missed", "mean_error_px", "relative_error", "capped_error", "failed_fits"),
    *("mean_mse", "median_mse", "variance_mse", "failed_points"),
    *("eye_centre_px", "eye_centre_relative", "failed_eye_points"),
    *("mean_jesorsky", "median_jesorsky", "jesorsky_success", "iterations", "ms_per_face"),
    *LITERATURE,
)
FACE_MEASURES = (
    *("mean_error_px", "relative_error", "nme_outer", "nme_box"),
    *("mean_mse", "eye_centre_px", "mean_jesorsky"),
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


def face_errors_csv(summary: Summary) -> str:
    """A row for each face of each row of `summary.csv`. A missed face has no errors."""
    header = "method", "start", "split", "image", "face", "subject", "seed", "found"
    lines, faces = [csv_line([*header, *FACE_MEASURES])], summary.run.dataset.faces
    numbers = numbers_in_images(summary.run.dataset)
    for key, measures in summary.measures.items():
        if key[0] != START_SHAPE:
            errors = np.column_stack([measures.per_face[name] for name in FACE_MEASURES])
            cells = np.where(np.isinf(errors), np.nan, errors).round(CSV_DECIMALS).tolist()
            for place, (row, own) in enumerate(zip(measures.fits.rows, cells, strict=True)):
                seed = summary.run.config["seed"] + place % summary.seeds
                face = faces[row].image, numbers[row], faces[row].subject
                lines.append(csv_line([*key, *face, seed, int(measures.found[place]), *own]))
    return "".join(lines)


def summary_text(summary: Summary) -> str:
    run, methods = summary.run, list(summary.run.methods)
    columns = {"\n\nmethod": text_column("method", methods)}
    for split, word in {"test": "test", "darkened": "dark"}.items():
        if lead := summary.get(summary.best, split):
            what = "error" if lead.has_shapes else "eyes"
            names = ["mean_error_px" if lead.has_shapes else "eye_centre_px", lead.main_error]
            headings = f"{word}\n{what}\npx", f"{word}\n{what}\n%", f"{word}\n{noun(run)}s\nmissed"
            columns |= zip(headings, measure_columns(summary, methods, split, names), strict=True)
    last = {"test\nouter\nNME %": "nme_outer", f"\nms a\n{noun(run)}": "ms_per_face"}
    for heading, name in last.items():
        if not (column := measure_columns(summary, methods, "test", [name])[0]).is_empty:
            columns[heading] = column
    cells = [[column.shown(row)[0] for column in columns.values()] for row in range(len(methods))]
    table = tabulate(
        cells, list(columns), "plain", disable_numparse=True, stralign="right", colalign=["left"]
    )
    above = map(printable, [origin(run, ["test", "darkened"]).text, run.split_description])
    best = "model: models/{}.h5" if run.methods[summary.best].base else "tool: {}"
    terms = [f"Terms of {summary.best}: {each}" for each in run.methods[summary.best].terms]
    below = map(printable, [*terms, f"Best {best.format(summary.best)}"])
    return "\n".join([*above, table, *below, ""])
