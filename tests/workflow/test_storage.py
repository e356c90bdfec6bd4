"""The files that pass between jobs."""

from dataclasses import fields, replace

import numpy as np
import pytest
from made_up import face
from PIL import Image

from asmpipe.datasets.faces import Face
from asmpipe.detect.detectors import Detections
from asmpipe.detect.storage import read_detections, write_detections
from asmpipe.features.cache import FeatureCache, write_cache
from asmpipe.features.face_crop import LEVELS
from asmpipe.features.view import ImageView


@pytest.fixture
def faces(tmp_path):
    made = []
    for number in range(3):
        grey, points, box = face(number)
        Image.fromarray(grey).save(path := tmp_path / f"{number}.pgm")
        made.append(Face(path.name, path, "", points, points[:2], box, "train"))
    return made


def cached(folder, feature, shards):
    paths = []
    for index, shard in enumerate(shards):
        pyramid, own = folder / f"pyramid-{index}.h5", folder / f"own-{index}.h5"
        write_cache(pyramid, "pyramid", shard, FeatureCache([]))
        write_cache(own, feature, shard, FeatureCache([pyramid]))
        paths.append(own)
    return FeatureCache(paths)


@pytest.mark.parametrize("feature", ["pyramid", "lbp", "elbp", "gradient", "sobel", "canny"])
def test_another_split_reads_from_the_cache_what_would_be_computed(faces, tmp_path, feature):
    cache = cached(tmp_path, feature, [faces[:2], [], faces[2:]])
    resplit = [replace(each, split="evaluation") for each in reversed(faces)]
    views = cache.views(resplit, range(3))
    for row, number in enumerate([2, 1, 0]):
        computed = ImageView(face(number)[0], face(number)[2])
        for level in range(LEVELS):
            np.testing.assert_array_equal(
                views[row].feature(feature, level), computed.feature(feature, level), strict=True
            )


def test_the_cache_never_answers_for_another_box(faces, tmp_path):
    cache = cached(tmp_path, "lbp", [faces])
    views = cache.views(
        [replace(faces[0], box=None), replace(faces[1], box=(1, 2, 90, 90))], [0, 1]
    )
    assert list(views) == [1]
    with pytest.raises(KeyError):
        views[1].feature("lbp", 0)


def test_every_field_of_the_detections_is_stored(faces, tmp_path):
    random = np.random.default_rng(0)

    def detections(count):
        values = {field.name: random.random(count) for field in fields(Detections)}
        boxes, certain = random.random((count, 4)), random.random(count) < 0.5
        return Detections(**values | {"boxes": boxes, "certain": certain})

    found = [detections(count) for count in (3, 0, 2)]
    paths = [tmp_path / f"{shard}.h5" for shard in range(3)]
    for path, rows in zip(paths, ([2, 0], [], [1]), strict=True):
        write_detections(path, {faces[row].key: found[row] for row in rows})
    for read, written in zip(read_detections(paths, faces), found, strict=True):
        for name, array in vars(written).items():
            np.testing.assert_array_equal(getattr(read, name), array, strict=True)
