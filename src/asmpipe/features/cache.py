"""Feature images in HDF5, under each face's key.

The key covers the pixels and the box, and says nothing of the split. So any split of the same
faces can read one cache. A file holds one feature: `keys`, and an array of images for each level.
"""

from collections.abc import Iterable, Sequence
from pathlib import Path

import h5py
import numpy as np

from asmpipe.arrays import Array, Box
from asmpipe.datasets.faces import Face
from asmpipe.features.face_crop import LEVELS
from asmpipe.features.view import PYRAMID, Features, ImageView, View
from asmpipe.io.atomic import atomic
from asmpipe.io.images import read_grey


class FeatureCache:
    def __init__(self, paths: Iterable[Path]) -> None:
        self._places: dict[tuple[str, str], tuple[list[h5py.Dataset], int]] = {}
        for path in paths:
            # Locks fail on some network file systems, and a finished file never changes.
            file = h5py.File(path, "r", locking=False)
            feature, keys = file.attrs["feature"], file["keys"][...].astype(str).tolist()
            levels = [file[f"level{level}"] for level in range(LEVELS) if keys]
            self._places |= {(feature, key): (levels, index) for index, key in enumerate(keys)}

    def read(self, feature: str, key: str, level: int) -> Array:
        levels, index = self._places[feature, key]
        return levels[level][index]

    def views(self, faces: Sequence[Face], rows: Iterable[int]) -> dict[int, View]:
        """By row. A face with no box has no view."""
        return {row: CachedView(self, faces[row], box) for row in rows if (box := faces[row].box)}


class CachedView(View):
    """A view that reads its features from the cache, and decodes its image only if asked."""

    def __init__(self, cache: FeatureCache, face: Face, box: Box) -> None:
        self.box = box
        self._cache, self._key, self._path = cache, face.key, face.path

    def grey(self) -> Array:
        return read_grey(self._path)

    def feature(self, name: str, level: int) -> Array:
        return self._cache.read(name, self._key, level)


def write_cache(path: Path, feature: str, faces: Iterable[Face], pyramids: FeatureCache) -> None:
    """Store a feature of each face that has a box, holding one face in memory at a time.

    The pyramid is made from the images, and every other feature from the cached `pyramids`.
    """
    boxed = {face.key: (face, face.box) for face in faces if face.box}
    # Through a Python file, so that a full disk raises an error where HDF5 itself might crash.
    with atomic(path) as scratch, scratch.open("w+b") as stream, h5py.File(stream, "w") as file:
        file.attrs["feature"], file["keys"] = feature, np.array(list(boxed), bytes)
        levels = []
        for index, (face, box) in enumerate(boxed.values()):
            view: View = CachedView(pyramids, face, box)
            if feature == PYRAMID:
                view = ImageView(view.grey(), box)
            for level in range(LEVELS):
                image = Features(view.feature(PYRAMID, level))[feature]
                if index == 0:
                    shape = (len(boxed), *image.shape)
                    levels.append(file.create_dataset(f"level{level}", shape, image.dtype))
                levels[level][index] = image
