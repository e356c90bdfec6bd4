"""The faces of a split, as a method may see them."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

from asmpipe.datasets.faces import Dataset
from asmpipe.features.cache import CachedView, FeatureCache
from asmpipe.features.view import View
from asmpipe.io.images import read_grey


def cached_views(dataset: Dataset, rows: Iterable[int], files: Iterable[Path]) -> dict[int, View]:
    """By row. A face with no box has no view."""
    cache = FeatureCache(files)
    return {
        row: CachedView(cache, row, face.box, partial(read_grey, face.path))
        for row in rows
        if (face := dataset.faces[row]).box
    }
