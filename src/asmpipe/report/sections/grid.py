"""The search of settings on the evaluation set."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.patches import Rectangle

from asmpipe.evaluation.grid import Cell
from asmpipe.evaluation.metrics import FAILED_POINT_PX
from asmpipe.evaluation.summary import Summary
from asmpipe.report.blocks import Block, Picture, Section
from asmpipe.report.canvas import FAINT, INK, WIDTH, Canvas, short, text_width
from asmpipe.report.columns import measure_columns
from asmpipe.report.labels import Quantity, origin, quantities, settings_text, with_missed
from asmpipe.report.style import colour, main_methods
from asmpipe.report.tables import Column, Table, text_column

CELLS_COMPARED = 4
CELL_WIDTH, CELL_HEIGHT, HEAD = 0.62, 0.36, 0.62
NUMBER = Quantity("", digits=1)


def grid_section(summary: Summary) -> Section:
    grids = {name: result.grid for name, result in summary.run.methods.items() if result.grid}
    if not grids:
        return Section("Settings", [])
    blocks: list[Block] = [_chosen(summary, grids), _four_best(summary, grids)]
    drawn = {method: grids[method] for method in main_methods(summary) if method in grids}
    return Section("Settings", [_figure_10(summary, drawn), *blocks])


def _varied(grid: Sequence[Cell]) -> list[str]:
    """The settings that the grid varies, or all of them where it has one cell."""
    keys = list(grid[0].search)
    return [key for key in keys if any(c.search[key] != grid[0].search[key] for c in grid)] or keys


def _describe(cell: Cell, grid: Sequence[Cell]) -> str:
    return settings_text({key: cell.search[key] for key in _varied(grid)})


def _safer_cell(grid: Sequence[Cell]) -> str:
    safest = min(grid[:CELLS_COMPARED], key=lambda cell: cell.failed_points)
    if safest is grid[0]:
        return "none"
    return f"{_describe(safest, grid)}, with {safest.failed_points:.1%}"


def _cell_columns(summary: Summary, cells: Sequence[Cell], names: Sequence[str]) -> list[Column]:
    shown = quantities(summary.run)
    return [Column(name, shown[name], [getattr(cell, name) for cell in cells]) for name in names]


def _chosen(summary: Summary, grids: Mapping[str, Sequence[Cell]]) -> Table:
    names = ["median_mse", "mean_mse", "variance_mse", "failed_points"]
    return Table(
        "chosen_settings",
        "The chosen settings",
        "The lowest median MSE wins. The last column says when another of the four best has fewer"
        " points past 14 px.",
        origin(summary.run, ["evaluation"]),
        [
            text_column("method", grids),
            text_column("settings", (_describe(grid[0], grid) for grid in grids.values())),
            *_cell_columns(summary, [grid[0] for grid in grids.values()], names),
            *measure_columns(summary, list(grids), "evaluation", [], group=""),
            text_column(
                "fewer_failures", map(_safer_cell, grids.values()), "Fewer points past 14 px"
            ),
        ],
    )


def _four_best(summary: Summary, grids: Mapping[str, Sequence[Cell]]) -> Table:
    rows = [(method, cell) for method, grid in grids.items() for cell in grid[:CELLS_COMPARED]]
    cells = [cell for _, cell in rows]
    return Table(
        "best_cells",
        "The four best settings of each method, by histogram",
        "The best is first. Each shaded column counts the points within 1 px below its heading.",
        origin(summary.run, ["evaluation"]),
        [
            text_column("method", (method for method, _ in rows)),
            text_column("settings", (_describe(cell, grids[method]) for method, cell in rows)),
            *_cell_columns(summary, cells, ["median_mse"]),
            *(
                Column(
                    f"points_to_{px}_px",
                    Quantity(str(px), digits=1, scale=100),
                    [cell.histogram[px - 1] for cell in cells],
                    "Points by their error in px (%)",
                    shaded=True,
                )
                for px in range(1, int(FAILED_POINT_PX) + 1)
            ),
            *_cell_columns(summary, cells, ["failed_points"]),
        ],
        folded=True,
    )


@dataclass(frozen=True)
class Layout:
    """A grid as a table: the last varied setting across, and the others down."""

    across: str
    columns: list[str]
    rows: list[str]
    places: list[tuple[int, int]]  # the row and column of each cell

    @classmethod
    def of(cls, grid: Sequence[Cell]) -> "Layout":
        *down, across = _varied(grid) if len(grid) > 1 else [""]

        def labels(keys: list[str], named: bool) -> tuple[list[str], list[int]]:
            values = [{key: cell.search[key] for key in keys if key} for cell in grid]
            texts = [settings_text(v) if named else " ".join(map(str, v.values())) for v in values]
            # Shorter first, so that 10 follows 9.
            order = sorted(set(texts), key=lambda text: (len(text), text))
            return order, [order.index(text) for text in texts]

        (rows, row), (columns, column) = labels(down, True), labels([across], False)
        return cls(across, columns, rows, list(zip(row, column, strict=True)))

    @property
    def margin(self) -> float:
        return 0.1 + text_width([short(row, 60) for row in self.rows])

    @property
    def size(self) -> tuple[float, float]:
        width = self.margin + CELL_WIDTH * len(self.columns)
        return max(width, 3.1), HEAD + CELL_HEIGHT * len(self.rows)


def _figure_10(summary: Summary, grids: Mapping[str, Sequence[Cell]]) -> Picture:
    layouts = {method: Layout.of(grid) for method, grid in grids.items()}
    corners, x, y, bottom = {}, 0.0, 0.0, 0.0
    for method, layout in layouts.items():
        width, height = layout.size
        if x and x + width > WIDTH:
            x, y = 0.0, bottom + 0.12
        corners[method] = x, y
        x, bottom = x + width + 0.22, max(bottom, y + height)
    canvas = Canvas(bottom + 0.05)
    axes = canvas.sheet()
    axes.set_xlim(0, max(WIDTH, *(layout.size[0] for layout in layouts.values())))
    for method, layout in layouts.items():
        title = with_missed(short(method), summary.on("evaluation")[method].missed)
        _draw_grid(axes, title, colour(summary, method), grids[method], layout, *corners[method])
    return canvas.picture(
        "marcel_figure_10",
        "Marcel's Figure 10: median and mean MSE over each method's grid",
        "On the evaluation set. A cell has the median MSE, with the mean under it in brackets, in"
        " px². A deeper shade is a lower median, and the chosen cell is outlined.",
        origin(summary.run, ["evaluation"]),
    )


def _draw_grid(
    axes: Axes, title: str, shade: str, grid: Sequence[Cell], layout: Layout, x: float, y: float
) -> None:
    left, top = x + layout.margin, y + HEAD
    axes.text(left, y + 0.2, title, weight="bold")
    heading = f"Median (mean) MSE, px²{f', by {short(layout.across)}' if layout.across else ''}"
    axes.text(left, y + 0.38, heading, size=8, color=FAINT)
    for column, label in enumerate(layout.columns):
        axes.text(
            left + (column + 0.5) * CELL_WIDTH, top - 0.06, short(label, 8), ha="center", size=8
        )
    for row, label in enumerate(layout.rows):
        place = left - 0.06, top + (row + 0.6) * CELL_HEIGHT
        axes.text(*place, short(label, 60), ha="right", size=8)
    for rank, (cell, (row, column)) in enumerate(zip(grid, layout.places, strict=True)):
        depth = 0.55 * np.mean([cell.median_mse <= other.median_mse for other in grid]) ** 2
        face = tuple(1 - depth * (1 - np.array(to_rgb(shade))))
        corner = left + column * CELL_WIDTH, top + row * CELL_HEIGHT
        edge = (
            {"edgecolor": "#dde1e7"} if rank else {"edgecolor": INK, "linewidth": 1.5, "zorder": 2}
        )
        axes.add_artist(Rectangle(corner, CELL_WIDTH, CELL_HEIGHT, facecolor=face, **edge))
        text = f"{NUMBER.number(cell.median_mse)}\n({NUMBER.number(cell.mean_mse)})"
        centre = corner[0] + CELL_WIDTH / 2, corner[1] + CELL_HEIGHT / 2
        axes.text(*centre, text, ha="center", va="center", size=7.5)
