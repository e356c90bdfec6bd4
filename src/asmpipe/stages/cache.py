"""Cache one feature for one shard of the training and evaluation faces.

Those are the faces that several jobs read. Test faces are fitted once, from the image.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

from asmpipe.arrays import Array, Box
from asmpipe.datasets.faces import Dataset
from asmpipe.features.cache import FeatureCache, write_cache
from asmpipe.features.face_crop import LEVELS
from asmpipe.features.view import PYRAMID, ImageView, compute_feature
from asmpipe.io.images import read_grey
from asmpipe.stages.shards import in_shard


def run(
    boxed: Path,
    train: Path,
    evaluation: Path,
    feature: str,
    shard: list[int],
    pyramid: Sequence[Path] = (),
) -> None:
    """The pyramid comes from the images, and every other feature from the cached `pyramid`."""
    dataset, cache = Dataset.load(boxed), FeatureCache(pyramid)

    def levels(row: int, box: Box) -> Iterator[Array]:
        view = None if pyramid else ImageView(read_grey(dataset.faces[row].path), box)
        for level in range(LEVELS):
            grey = view.feature(PYRAMID, level) if view else cache.read(PYRAMID, row, level)
            yield compute_feature(feature, grey)

    for split, path in (("train", train), ("evaluation", evaluation)):
        rows = in_shard(dataset.rows(split), shard)
        boxes = {row: box for row in rows if (box := dataset.faces[row].box)}
        write_cache(path, list(boxes), map(levels, boxes, boxes.values()))
