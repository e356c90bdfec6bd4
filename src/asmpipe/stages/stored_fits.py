"""Fits between stages, by start and then by split."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from asmpipe.arrays import Array
from asmpipe.datasets.faces import Dataset
from asmpipe.evaluation.results import Fits
from asmpipe.io.hdf5 import grouped, read_arrays, subgroup, write_arrays


def scored_sets(dataset: Dataset, start: str, detectable: bool) -> Iterator[tuple[str, str]]:
    """Each (start, split) to measure. Beside given boxes stand the end-to-end results."""
    sets = [(start, split) for split in ("evaluation", "test", "darkened")]
    if start == "given" and detectable:
        sets += [("detected", split) for split in ("test", "darkened")]
    return (pair for pair in sets if dataset.rows(pair[1]))


def write_fits(path: Path, sets: Mapping[tuple[str, str], Fits]) -> None:
    arrays: dict[str, Array] = {}
    for (start, split), fits in sets.items():
        arrays |= grouped(f"{start}/{split}", vars(fits))
    write_arrays(path, {"sets": list(sets)}, arrays)


def read_fits(paths: Iterable[Path]) -> dict[str, dict[str, Fits]]:
    shards = defaultdict(list)
    for header, arrays in map(read_arrays, paths):
        for start, split in header["sets"]:
            shards[start, split].append(Fits(**subgroup(arrays, f"{start}/{split}")))
    merged: dict[str, dict[str, Fits]] = {}
    for (start, split), parts in shards.items():
        merged.setdefault(start, {})[split] = Fits.merge(parts)
    return merged
