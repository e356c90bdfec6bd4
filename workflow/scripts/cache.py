"""Cache one feature for one shard of the training and evaluation faces.

Those are the faces that several jobs read. Test faces are fitted once, from the image.
"""

from pathlib import Path

from asmpipe.datasets.faces import Dataset
from asmpipe.features.cache import FeatureCache, write_cache
from asmpipe.stages.shards import in_shard


def main(boxed: Path, pyramid: list[Path], cache: Path, feature: str, shard: list[int]) -> None:
    dataset = Dataset.load(boxed)
    rows = in_shard(dataset.rows("train") + dataset.rows("evaluation"), shard)
    write_cache(cache, feature, [dataset.faces[row] for row in rows], FeatureCache(pyramid))
