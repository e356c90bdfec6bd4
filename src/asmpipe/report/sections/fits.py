"""Fits drawn on the faces: the best, median and worst, and the search step by step."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from asmpipe.arrays import Array
from asmpipe.datasets.faces import Face
from asmpipe.evaluation.measures import Measures
from asmpipe.evaluation.metrics import jesorsky, relative_error
from asmpipe.evaluation.relight import face_image
from asmpipe.evaluation.summary import START_SHAPE, Summary
from asmpipe.report.blocks import Block, Picture, Section
from asmpipe.report.labels import is_own_data, noun, origin, quantities, split_name
from asmpipe.report.mosaic import LARGE_TILE, MISSED, Tile, face_tile, gallery, sheet
from asmpipe.report.style import colour, main_methods
from asmpipe.report.tables import Column, Table, record_columns, text_column

RANKS = ("best", "median", "worst")
STEPS, WORST = 5, 8

Picks = dict[tuple[str, str, str], int]
"""A place in the split's fits, by method, split and rank."""


def fits_section(summary: Summary) -> Section:
    splits = summary.tested_splits
    picks: Picks = {
        (method, split, rank): place
        for method in main_methods(summary)
        for split in splits
        if method in summary.on(split)
        for rank, place in _best_median_worst(summary.on(split)[method]).items()
    }
    if not picks:
        return Section("Fits", [])
    blocks = _worst_fits(summary)
    if not summary.run.config["report"]["show_faces"]:
        note = "No image is shown, as the settings forbid it or the images are not at hand."
        return Section("Fits", [note, *blocks, _picks_table(summary, picks)])
    blocks += [_examples(summary, splits, picks), _picks_table(summary, picks)]
    searched = [split for split in splits if any(key[1] == split for key in picks)][-1]
    if any(summary.run.methods[method].trace for method in main_methods(summary)):
        blocks.append(_search_steps(summary, searched))
    return Section("Fits", blocks)


def _errors(measures: Measures) -> Array:
    return measures.per_face[measures.main_error]


def _best_first(measures: Measures) -> Array:
    """The places of the faces that were found."""
    errors = _errors(measures)
    return np.argsort(errors, kind="stable")[: np.isfinite(errors).sum()]


def _best_median_worst(measures: Measures) -> dict[str, int]:
    order = _best_first(measures)
    places = order[[0, len(order) // 2, -1]].tolist() if len(order) else []
    return dict(zip(RANKS, places, strict=False))


def _face(summary: Summary, measures: Measures, place: int) -> Face:
    return summary.run.dataset.faces[measures.fits.rows[place]]


def _truth(measures: Measures, place: int) -> Array:
    return measures.true[place] if measures.has_shapes else measures.eyes[place]


def _worst_fits(summary: Summary) -> list[Block]:
    """Of the recommended method. With several seeds, a face comes once, with its worst fit."""
    run, measures = summary.run, summary.get(summary.best, "test")
    if measures is None or not len(order := _best_first(measures)[::-1]):
        return []
    places = order[np.sort(np.unique(measures.fits.rows[order], return_index=True)[1])][:WORST]
    faces = [_face(summary, measures, place) for place in places]
    errors, error = _errors(measures)[places].tolist(), quantities(run)[measures.main_error]
    title, source = f"The worst test fits of {summary.best}", origin(run, ["test"])
    columns = [
        text_column("image", (face.image for face in faces)),
        Column(measures.main_error, error, errors),
    ]
    table = Table("worst_fits", title, "The worst first.", source, columns)
    if not run.config["report"]["show_faces"]:
        return [table]
    tiles = []
    for face, place, value in zip(faces, places, errors, strict=True):
        found, true = measures.fits.points[place], _truth(measures, place)
        shapes, shade = (np.vstack([found, true]), found, true), colour(summary, summary.best)
        pixels = face_tile(face_image(face), *shapes, measures.scheme, shade, LARGE_TILE)
        tiles.append(Tile(pixels, face.image, f"{value:.1f}{error.unit}"))
    picture = gallery(
        "worst_fits", title, "Lines are the fit, and white dots the annotation.", source, tiles
    )
    return [picture, replace(table, only_rows=())]


def _picks_table(summary: Summary, picks: Picks) -> Table:
    names = "relative_error", "eye_centre_relative"
    records = []
    for (method, split, rank), place in picks.items():
        measures = summary.on(split)[method]
        records.append(
            {"method": method, "split": split_name(summary.run, split), "fit": rank}
            | {"image": _face(summary, measures, place).image}
            | {name: float(measures.per_face[name][place]) for name in names}
        )
    return Table(
        "example_fits",
        "The images of the best, median and worst fits",
        f"Among the {noun(summary.run)}s that each method found.",
        origin(summary.run, summary.tested_splits),
        record_columns(records, quantities(summary.run)),
        folded=True,
    )


def _examples(summary: Summary, splits: list[str], picks: Picks) -> Picture:
    columns = [(split, rank) for split in splits for rank in RANKS]
    tiles: dict[tuple[str, str, str], Tile] = {}
    # Methods often share a worst face. In this order, one decoded image at a time serves them all.
    image = lru_cache(1)(face_image)
    for key, place in sorted(picks.items(), key=lambda pick: (pick[0][1], pick[1])):
        method, split, _ = key
        measures = summary.on(split)[method]
        found, true = measures.fits.points[place], _truth(measures, place)
        grey = image(_face(summary, measures, place))
        pixels = face_tile(
            grey, np.vstack([found, true]), found, true, measures.scheme, colour(summary, method)
        )
        what = "" if measures.has_shapes else " at the eyes"
        tiles[key] = Tile(pixels, f"{_errors(measures)[place]:.1f}%{what}")
    return sheet(
        "example_fits",
        "The best, median and worst fits",
        "Lines are the fit, and white dots the annotation. Under each is its relative error.",
        origin(summary.run, splits),
        [f"{split.capitalize()}: {rank}" for split, rank in columns],
        {
            method: [
                tiles.get((method, split, rank), MISSED)
                for split, rank in columns
                if method in summary.on(split)
            ]
            for method in main_methods(summary)
        },
    )


def _typical_face(summary: Summary, split: str) -> int:
    """Of the faces that most methods found, the median by start error, which favours no method."""
    measured = summary.on(split)
    methods = filter(measured.get, main_methods(summary))
    finders = np.sum([np.isfinite(_errors(measured[m])) for m in methods], axis=0)
    places = np.flatnonzero(finders == finders.max())
    errors = _errors(measured.get(START_SHAPE, measured[summary.best]))[places]
    return int(places[np.argsort(errors, kind="stable")[len(places) // 2]])


def _search_steps(summary: Summary, split: str) -> Picture:
    measured, place = summary.on(split), _typical_face(summary, split)
    face = _face(summary, measured[summary.best], place)
    grey = face_image(face)
    tracers = {m: call for m in main_methods(summary) if (call := summary.run.methods[m].trace)}
    traces = {
        method: tracer(grey, tuple(box))
        for method, tracer in tracers.items()
        if np.isfinite(box := measured[method].fits.boxes[place]).all()
    }
    true = _truth(measured[summary.best], place)
    around = np.vstack([true, *(trace[0] for trace in traces.values())])
    rows = {method: [MISSED] for method in tracers}
    for method, trace in traces.items():
        measures = measured[method]
        # Spaced geometrically, as most of the movement is early.
        steps = np.unique(np.rint(np.geomspace(1, len(trace), STEPS + 1)).astype(int) - 1)
        rows[method] = [
            Tile(
                face_tile(
                    grey, around, trace[step], true, measures.scheme, colour(summary, method)
                ),
                _step_caption(measures, place, step, trace[step]),
            )
            for step in steps
        ]
    measure = "Jesorsky's measure" if summary.has_eyes(split) else "the relative error"
    picture = sheet(
        "marcel_figure_15",
        f"Marcel's Figure 15: the search on one {split} {noun(summary.run)}",
        f"{face.image}, whose start is of median quality.",
        origin(summary.run, [split]),
        [f"Under each step is {measure}"],
        rows,
    )
    return replace(picture, folded=picture.folded or is_own_data(summary.run))


def _step_caption(measures: Measures, place: int, step: int, shape: Array) -> str:
    when = f"Iteration {step}" if step else "Start"
    if measures.has_eyes:
        return f"{when}: {jesorsky(shape, measures.eyes[place], measures.scheme):.3f}"
    return f"{when}: {relative_error(shape, measures.true[place], measures.lengths[place]):.1f}%"
