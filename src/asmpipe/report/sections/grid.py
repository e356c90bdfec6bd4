"""The search of settings on the evaluation set."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.patches import Rectangle

from asmpipe.evaluation.summary import BUNDLED, Summary
from asmpipe.report.blocks import Picture, Section
from asmpipe.report.canvas import FAINT, INK, WIDTH, Canvas, short, text_width
from asmpipe.report.columns import measure_columns
from asmpipe.report.labels import (
    Quantity,
    is_own_data,
    origin,
    quantities,
    settings_text,
    with_missed,
)
from asmpipe.report.style import colour, main_methods
from asmpipe.report.tables import Column, Table, record_columns, text_column

CELLS_COMPARED = 4
CELL_WIDTH, CELL_HEIGHT, HEAD = 0.62, 0.36, 0.62
NUMBER = Quantity("", digits=1)


def grid_section(summary: Summary) -> Section:
    results = summary.run.methods
    grids = {m: _labelled(m, r.grid) for m, r in results.items() if len(r.grid) and m != BUNDLED}
    if not grids:
        return Section("Settings", [])
    drawn = {method: grids[method] for method in main_methods(summary) if method in grids}
    best = pd.concat(grid.head(CELLS_COMPARED) for grid in grids.values()).reset_index(drop=True)
    blocks = _figure_10(summary, drawn), _chosen(summary, best), _four_best(summary, best)
    return Section("Settings", blocks)


def _labelled(method: str, grid: pd.DataFrame) -> pd.DataFrame:
    """With words for each cell's `settings`, and for its `row` and `column` in Figure 10.

    They name only the settings that the grid varies. The last of those runs `across` the figure.
    """
    searches = list(grid["search"])
    varied = [key for key, value in searches[0].items() if any(s[key] != value for s in searches)]
    *down, across = varied or [""]
    return grid.assign(
        method=method,
        settings=[settings_text({key: s[key] for key in varied or s}) for s in searches],
        row=[settings_text({key: s[key] for key in down}) for s in searches],
        column=[str(search.get(across, "")) for search in searches],
        across=across,
    )


def _chosen(summary: Summary, best: pd.DataFrame) -> Table:
    chosen = best.drop_duplicates("method")
    safest = best.loc[best.groupby("method", sort=False)["failed_points"].idxmin()]
    safer = [
        "none" if cell.Index in chosen.index else f"{cell.settings}, with {cell.failed_points:.1%}"
        for cell in safest.itertuples()
    ]
    names = ["method", "settings", "median_mse", "mean_mse", "variance_mse", "failed_points"]
    return Table(
        "chosen_settings",
        "The chosen settings",
        "The lowest median MSE wins. The last column says when another of the four best has fewer"
        " points past 14 px.",
        origin(summary.run, ["evaluation"]),
        [
            *record_columns(chosen[names], quantities(summary.run)),
            *measure_columns(summary, list(chosen["method"]), "evaluation", [], group=""),
            text_column("fewer_failures", safer, "Fewer points past 14 px"),
        ],
    )


def _four_best(summary: Summary, best: pd.DataFrame) -> Table:
    names = ["method", "settings", "median_mse", "failed_points"]
    *first, last = record_columns(best[names], quantities(summary.run))
    group = "Points by their error in px (%)"
    histogram = [
        Column(f"points_to_{px}_px", Quantity(str(px), "", 1, 100), shares, group, shaded=True)
        for px, shares in enumerate(np.stack(best["histogram"]).T[:-1].tolist(), 1)
    ]
    return Table(
        "best_cells",
        "The four best settings of each method, by histogram",
        "The best is first. Each shaded column counts the points within 1 px below its heading.",
        origin(summary.run, ["evaluation"]),
        [*first, *histogram, last],
        folded=True,
    )


def _in_order(labels: pd.Series) -> list[str]:
    """Shorter first, so that 10 follows 9."""
    return sorted(set(labels), key=lambda text: (len(text), text))


def _figure_10(summary: Summary, grids: Mapping[str, pd.DataFrame]) -> Picture:
    corners, x, y, right, bottom = {}, 0.0, 0.0, WIDTH, 0.0
    for method, grid in grids.items():
        margin = 0.1 + text_width([short(row, 60) for row in grid["row"]])
        width = max(margin + CELL_WIDTH * grid["column"].nunique(), 3.1)
        if x and x + width > WIDTH:
            x, y = 0.0, bottom + 0.12
        corners[method] = x + margin, y + HEAD
        x, right = x + width + 0.22, max(right, width)
        bottom = max(bottom, y + HEAD + CELL_HEIGHT * grid["row"].nunique())
    canvas = Canvas(bottom + 0.05)
    axes = canvas.sheet()
    axes.set_xlim(0, right)
    for method, grid in grids.items():
        tuned = summary.get(method, "evaluation")  # which a run with folds does not measure
        title = with_missed(short(method), tuned.missed if tuned else 0)
        _draw_grid(axes, title, colour(summary, method), grid, *corners[method])
    return canvas.picture(
        "marcel_figure_10",
        "Marcel's Figure 10: median and mean MSE over each method's grid",
        "On the evaluation set. A cell has the median MSE, with the mean under it in brackets, in"
        " px². A deeper shade is a lower median, and the chosen cell is outlined.",
        origin(summary.run, ["evaluation"]),
        folded=is_own_data(summary.run),
    )


def _draw_grid(axes: Axes, title: str, shade: str, grid: pd.DataFrame, x: float, y: float) -> None:
    """(x, y) is the top left corner of the first cell."""
    axes.text(x, y - HEAD + 0.2, title, weight="bold")
    across = grid["across"][0] and f", by {short(grid['across'][0])}"
    axes.text(x, y - HEAD + 0.38, f"Median (mean) MSE, px²{across}", size=8, color=FAINT)
    lefts = {label: x + i * CELL_WIDTH for i, label in enumerate(_in_order(grid["column"]))}
    tops = {label: y + i * CELL_HEIGHT for i, label in enumerate(_in_order(grid["row"]))}
    for label, left in lefts.items():
        axes.text(left + CELL_WIDTH / 2, y - 0.06, short(label, 8), ha="center", size=8)
    for label, top in tops.items():
        axes.text(x - 0.06, top + 0.6 * CELL_HEIGHT, short(label, 60), ha="right", size=8)
    for rank, cell in enumerate(grid.itertuples()):
        depth = 0.55 * np.mean(cell.median_mse <= grid["median_mse"]) ** 2
        face = tuple(1 - depth * (1 - np.array(to_rgb(shade))))
        left, top = lefts[cell.column], tops[cell.row]
        edge = {"ec": "#dde1e7"} if rank else {"ec": INK, "linewidth": 1.5, "zorder": 2}
        axes.add_artist(Rectangle((left, top), CELL_WIDTH, CELL_HEIGHT, facecolor=face, **edge))
        text = f"{NUMBER.number(cell.median_mse)}\n({NUMBER.number(cell.mean_mse)})"
        centre = left + CELL_WIDTH / 2, top + CELL_HEIGHT / 2
        axes.text(*centre, text, ha="center", va="center", size=7.5)
