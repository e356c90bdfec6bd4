"""YOLO's `data.yaml`."""

import numpy as np
import pytest
from data import sketches, tool_files
from data.sketches import SIDE, placed, write_image
from data.tool_files import NAMES, write_files

from asmpipe.datasets.ingest import ingest
from asmpipe.datasets.inventory import take_inventory
from asmpipe.datasets.source import read_source
from asmpipe.errors import InputError
from asmpipe.io.formats.any_format import read_file
from asmpipe.problems import Problems

SHAPE = f"kpt_shape: [{len(NAMES)}, 3]\n"


@pytest.mark.parametrize("classes", ["names: [fish]", "names:\n  0: fish"])
def test_points_and_classes_get_their_names(tmp_path, classes):
    described = f"{SHAPE}{classes}\nkpt_names:\n  0: {list(NAMES)}\n"
    source = read_source(write_files(tmp_path, tool_files.yolo() | {"data.yaml": described}))
    faces = [face for image in source.images for face in image.faces]
    assert {(face.names, face.label) for face in faces} == {(tuple(NAMES), "fish")}


@pytest.mark.parametrize("folder", ["", "labels/train", "train/labels"])
def test_kpt_shape_tells_pairs_from_triples(tmp_path, folder):
    (labels := tmp_path / folder / "a.txt").parent.mkdir(parents=True, exist_ok=True)
    labels.write_text("0 0.5 0.5 1 1  0.2 0.3  1 0.4  0.5 1")  # two points lie on the border
    assert len(read_file(labels, Problems())[0].points) == 2
    (tmp_path / "data.yaml").write_text("kpt_shape: [3, 2]")
    assert read_file(labels, Problems())[0].points.tolist() == [[0.2, 0.3], [1, 0.4], [0.5, 1]]


@pytest.mark.parametrize(
    ("described", "cause"),
    [
        ("kpt_shape: [40, 3]", "numbers follow the box, but kpt_shape in .*data.yaml asks for 40"),
        ("kpt_shape: 5", "kpt_shape must be"),
        (f"{SHAPE}flip_idx: [1, 0]", "flip_idx must give each"),
        (f"{SHAPE}kpt_names: {{0: [nose]}}", "kpt_names must list"),
    ],
)
def test_a_description_that_does_not_fit_is_refused(tmp_path, described, cause):
    with pytest.raises(InputError, match=cause):
        read_source(write_files(tmp_path, tool_files.yolo() | {"data.yaml": described}))


def test_flip_idx_pairs_points_that_geometry_cannot_and_an_edit_is_noticed(tmp_path):
    shape = sketches.ibug68()[[0, 16, 8, 27, 48, 54, 48, 54]]  # the last four lie in two places
    for name in "abcdef":
        write_image(tmp_path / f"{name}.png")
        shares = placed(shape, name) / SIDE
        (tmp_path / f"{name}.txt").write_text(" ".join(map(str, [0, 0.5, 0.5, 1, 1, *shares.flat])))
    entry, fingerprints = {"kind": "folder", "root": "."}, set()

    def mirror(flips):
        (tmp_path / "data.yaml").write_text(f"kpt_shape: [8, 2]\nflip_idx: {list(flips)}")
        fingerprints.add(take_inventory("mine", entry, tmp_path).fingerprint)
        return ingest(entry, tmp_path).scheme.mirror

    inferred = mirror(np.arange(8).tolist())
    assert inferred[:2] == (1, 0)
    for flips in ((1, 0, 2, 3, 5, 4, 7, 6), (1, 0, 2, 3, 7, 6, 5, 4)):
        assert mirror(flips) == flips
    assert mirror((2, 3, 0, 1, 4, 5, 6, 7)) == inferred
    assert len(fingerprints) == 4


@pytest.mark.parametrize("entry", [{"root": ".", "annotations": "*.txt"}, {"root": "train"}])
def test_an_edit_is_noticed_in_a_file_that_the_entry_does_not_cover(tmp_path, entry):
    write_image(tmp_path / "train/images/a.png")
    write_files(tmp_path, {"train/labels/a.txt": "0 0.5 0.5 1 1  0.2 0.3  1 0.4  0.5 1"})
    fingerprints = set()
    for described in ("kpt_shape: [3, 2]", "kpt_shape: [3, 2]\nflip_idx: [1, 0, 2]"):
        (tmp_path / "data.yaml").write_text(described)
        fingerprints.add(take_inventory("mine", entry | {"kind": "folder"}, tmp_path).fingerprint)
    assert len(fingerprints) == 2
