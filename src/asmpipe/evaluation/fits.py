"""Predicted landmarks, whoever predicted them, and the files that hold them between jobs."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from asmpipe.arrays import Array
from asmpipe.datasets.faces import Dataset
from asmpipe.io.formats.predictions import prediction_header, prediction_row
from asmpipe.io.formats.tables import write_csv
from asmpipe.io.hdf5 import grouped, read_arrays, subgroup, write_arrays


@dataclass(frozen=True)
class Fits:
    """One method's fits of the faces of one split, in the dataset's order. No face is left out.

    With several seeds, each face comes once for each, in a row.
    A missed face has NaN points. The fields after `points` are NaN wherever they are unknown.
    """

    rows: Array  # (N,) into `Dataset.faces`
    points: Array  # (N, n, 2)
    boxes: Array  # (N, 4) that the fits started from
    iterations: Array  # (N,)
    seconds: Array  # (N,) CPU time from decoded image and box to points
    scores: Array  # (N,) the method's confidence
    expected_errors: Array  # (N, n) in pixels

    @classmethod
    def missed(cls, rows: Sequence[int], size: int) -> "Fits":
        """Fits of `size` points with every face missed, to be filled in."""
        shapes = (size, 2), (4,), (), (), (), (size,)
        return cls(np.array(rows, int), *(np.full((len(rows), *s), np.nan) for s in shapes))

    def __getitem__(self, places: Array | slice) -> "Fits":
        return Fits(**{name: values[places] for name, values in vars(self).items()})


FitSets = dict[tuple[str, str], Fits]
"""By start (`given` or `detected`) and split."""


def scored_sets(dataset: Dataset, start: str, detectable: bool) -> list[tuple[str, str]]:
    """Each (start, split) to measure. A run from given boxes is also measured end to end."""
    sets = [(start, split) for split in ("evaluation", "test", "darkened")]
    if start == "given" and detectable:
        sets += [("detected", split) for split in ("test", "darkened")]
    return [pair for pair in sets if dataset.rows(pair[1])]


def write_predictions(path: Path, dataset: Dataset, fits: Fits) -> None:
    """The CSV file that `asmpipe locate` would write, with an empty row for a missed face."""
    images = [dataset.faces[row].image for row in fits.rows]
    rows = map(prediction_row, images, fits.boxes, fits.scores.tolist(), fits.points)
    write_csv(path, prediction_header(dataset.scheme.size), rows)


def write_fits(path: Path, sets: FitSets) -> None:
    arrays: dict[str, Array] = {}
    for pair, fits in sets.items():
        arrays |= grouped("/".join(pair), vars(fits))
    write_arrays(path, {"sets": list(sets)}, arrays)


def read_fits(files: Iterable[Path], dataset: Dataset) -> FitSets:
    """The dataset's sets that these shards and folds cover. Further seeds' files go last."""
    parts: dict[tuple[str, str], list[dict[str, Array]]] = {}
    for header, arrays in map(read_arrays, files):
        for start, split in header["sets"]:
            parts.setdefault((start, split), []).append(subgroup(arrays, f"{start}/{split}"))
    sets = {pair: Fits(**joined(each)) for pair, each in parts.items()}
    return {pair: fits for pair, fits in sets.items() if {*fits.rows} == {*dataset.rows(pair[1])}}


def joined(shards: Sequence[Mapping[str, Array]]) -> dict[str, Array]:
    """The shards' arrays, concatenated and put in the order of their `rows`."""
    whole = {name: np.concatenate([shard[name] for shard in shards]) for name in shards[0]}
    order = np.argsort(whole["rows"], kind="stable")
    return {name: array[order] for name, array in whole.items()}
