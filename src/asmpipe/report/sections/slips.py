"""The annotations to check: likely labelling slips."""

import numpy as np

from asmpipe.evaluation.slips import ELSEWHERE, MIRRORED, STRAY, SWAPPED, Slip, likely_slips
from asmpipe.evaluation.summary import Summary
from asmpipe.io.images import read_grey
from asmpipe.problems import counted
from asmpipe.report.blocks import Block, Picture, Section
from asmpipe.report.labels import Quantity, noun, numbers_in_images, origin, tally
from asmpipe.report.mosaic import LARGE_TILE, Tile, face_tile, gallery
from asmpipe.report.tables import Table, Value, record_columns

TITLE = "Labels to check"
MOST_PICTURES, MOST_ROWS = 12, 24
FIT_COLOUR = "#00aaff"  # and not the method's own, which may be a red like the rings'
LOOKS = {
    STRAY: "Out of place",
    SWAPPED: "Swapped",
    MIRRORED: "Left and right swapped",
    ELSEWHERE: "Whole shape is off",
}


def slips_section(summary: Summary) -> Section:
    run = summary.run
    slips, checked = ([], 0) if run.kind.generated else likely_slips(summary)
    if not checked:
        return Section(TITLE, [])
    blocks: list[Block] = [_introduction(summary, len(slips), checked)]
    if slips and run.config["report"]["show_faces"]:
        blocks.append(_picture(summary, slips[:MOST_PICTURES]))
    if slips:
        blocks.append(_table(summary, slips))
    return Section(TITLE, blocks)


def _introduction(summary: Summary, slips: int, checked: int) -> str:
    run, annotations = summary.run, counted(checked, "annotation")
    text = f"Of {annotations} checked against {summary.best}, "
    if slips:
        text += (
            f"{slips:,} may hold a slip: a label lies far from a fit that looks sound."
            " The model can be the one that is wrong, so look before you change a label."
        )
    else:
        text += "none looks like a slip."
    if trained := len(run.dataset.rows("train")):
        text += (
            f" The {counted(trained, f'training {noun(run)}')} were not checked."
            " Run with --folds 5 to check them all."
        )
    return text


def _points(summary: Summary, slip: Slip) -> str:
    names = summary.run.dataset.scheme.point_names()
    return ", ".join(names[point] for point in slip.points) or "all"


def _picture(summary: Summary, slips: list[Slip]) -> Picture:
    dataset, tiles = summary.run.dataset, []
    for slip in slips:
        face = dataset.faces[slip.row]
        shapes = np.vstack([slip.found, face.points]), slip.found, face.points
        pixels = face_tile(
            read_grey(face.path), *shapes, dataset.scheme, FIT_COLOUR, LARGE_TILE, slip.points
        )
        points = "points" if len(slip.points) > 1 else "point"
        which = f": {points} {_points(summary, slip)}" if slip.points else ""
        tiles.append(Tile(pixels, face.image, LOOKS[slip.kind] + which))
    return gallery(
        "labelling_slips",
        "The likeliest labelling slips",
        f"Blue lines are the fit of {summary.best}, and white dots the annotation. A red ring marks"
        " each suspect label, and a red line leads to where the model puts that point.",
        origin(summary.run, ["test"]),
        tiles,
    )


def _table(summary: Summary, slips: list[Slip]) -> Table:
    dataset, what = summary.run.dataset, noun(summary.run)
    numbers = numbers_in_images(dataset)
    records: list[dict[str, Value]] = [
        {
            "image": dataset.faces[slip.row].image,
            "face": numbers[slip.row],
            "slip": LOOKS[slip.kind],
            "points": _points(summary, slip),
            "distance_px": float(slip.distance),
            "times_usual": float(slip.ratio),
        }
        for slip in slips
    ]
    shown = {
        "face": tally(f"{what.capitalize()} in the image"),
        "slip": Quantity("Looks like"),
        "distance_px": Quantity("Distance from the fit", "px", 1),
        "times_usual": Quantity("Times the usual", digits=1),
    }
    note = "The likeliest first." + " Points count from 0." * (not dataset.scheme.names)
    if len(slips) > MOST_ROWS:
        note += f" These are the first {MOST_ROWS}, and the CSV file has them all."
    return Table(
        "labelling_slips",
        "The files and points to check",
        note,
        origin(summary.run, ["test"]),
        record_columns(records, shown),
        only_rows=range(min(len(slips), MOST_ROWS)),
    )
