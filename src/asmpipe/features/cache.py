"""Feature images in HDF5: one file a feature, split and shard, in a folder named for the feature.

A file holds `rows` (the faces' places in the dataset) and an array of images for each level.
"""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import h5py
import numpy as np

from asmpipe.arrays import Array, Box
from asmpipe.features.face_crop import LEVELS
from asmpipe.features.view import View
from asmpipe.io.atomic import atomic


def write_cache(path: Path, rows: Sequence[int], faces: Iterable[Iterable[Array]]) -> None:
    """Store each face's levels, holding one image in memory at a time."""
    # Through a Python file, so that a full disk raises an error where HDF5 itself might crash.
    with atomic(path) as scratch, scratch.open("w+b") as stream, h5py.File(stream, "w") as file:
        file["rows"] = np.array(rows, np.int64)
        levels = []
        for index, face in enumerate(faces):
            for level, image in enumerate(face):
                if index == 0:
                    shape = (len(rows), *image.shape)
                    levels.append(file.create_dataset(f"level{level}", shape, image.dtype))
                levels[level][index] = image


class FeatureCache:
    def __init__(self, paths: Iterable[Path]) -> None:
        self._places: dict[tuple[str, int], tuple[list[h5py.Dataset], int]] = {}
        for path in paths:
            # Locks fail on some network file systems, and a finished file never changes.
            file = h5py.File(path, "r", locking=False)
            rows = file["rows"][...].tolist()
            levels = [file[f"level{level}"] for level in range(LEVELS) if rows]
            self._places |= {(path.parent.name, row): (levels, i) for i, row in enumerate(rows)}

    def read(self, feature: str, row: int, level: int) -> Array:
        levels, index = self._places[feature, row]
        return levels[level][index]


class CachedView(View):
    """A view that reads its features from the cache, and decodes its image only if asked."""

    def __init__(self, cache: FeatureCache, row: int, box: Box, grey: Callable[[], Array]) -> None:
        self.box = box
        self._cache, self._row, self._grey = cache, row, grey

    def grey(self) -> Array:
        return self._grey()

    def feature(self, name: str, level: int) -> Array:
        return self._cache.read(name, self._row, level)
