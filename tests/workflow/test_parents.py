"""When `cascade-tuned` and `bundled` run, and what their models record."""

from dataclasses import replace

import cv2
import numpy as np
import portrait
import pytest
from workflow.test_config import plans

from asmpipe.datasets.faces import Dataset, Face
from asmpipe.errors import InputError
from asmpipe.io.formats.pts import format_pts
from asmpipe.model import BUNDLED_MODEL, load_model
from asmpipe.shapes.schemes import IBUG68
from asmpipe.stages.provenance import SEEN, check_unseen, inherited_terms, noting_seen, seen_images

ALWAYS = ["cascade", "lbp-divided", "asm"]


def write_portraits(folder, points=slice(None), are_faces=True, hiding=()):
    """Six portraits, or blobs, with these of iBUG's points. Those in `hiding` hide the first."""
    folder.mkdir(exist_ok=True)
    for n in range(6):
        image, shape = portrait.placed(180 + 5 * n + 150j, 1 + n / 20)
        image = image if are_faces else cv2.GaussianBlur(image, (0, 0), 25)
        if n in hiding:
            shape[0] = np.nan
        cv2.imwrite(str(folder / f"{n}.png"), image)
        (folder / f"{n}.pts").write_text(format_pts(shape[points]))


@pytest.fixture
def planned(tmp_path, monkeypatch):
    """The planned methods for a folder of such portraits."""
    monkeypatch.chdir(tmp_path)

    def plan(points=slice(None), are_faces=True, kind="folder", hiding=(), **changes):
        write_portraits(folder := tmp_path / "mine", points, are_faces, hiding)
        datasets = {"mine": {"kind": kind, "root": str(folder)}}
        config = {"dataset": "mine", "datasets": datasets, "methods": "recommended"} | changes
        return plans(**config)["mine"].methods

    return plan


@pytest.mark.parametrize(
    ("points", "are_faces", "added"),
    [
        (slice(None), True, ["cascade-tuned", "bundled"]),
        ([36, 45, 30, 48, 54], True, ["cascade-tuned"]),
        ([36, 45, 30, 48, 54], False, []),
    ],
)
def test_they_run_unasked_only_where_they_suit(planned, points, are_faces, added):
    methods = planned(points, are_faces)
    assert sorted(methods) == sorted(ALWAYS + added)
    assert all(methods[name].parent == BUNDLED_MODEL for name in added)


def test_a_point_that_few_faces_show_does_not_keep_them_out(planned, monkeypatch):
    monkeypatch.setattr("asmpipe.planning.parents.PREVIEWED", 3)
    assert {"cascade-tuned", "bundled"} <= planned(hiding=[0, 2, 3, 4, 5]).keys()


def test_bundled_locates_as_it_is_whatever_boxes_the_dataset_gives(fresh):
    write_portraits(root := fresh.folder / "mine")
    rows = "".join(f"{n}.png,{80 + 5 * n},60,200,230\n" for n in range(6))
    (root / "boxes.csv").write_text(f"image,x,y,width,height\n{rows}")
    datasets = {"mine": {"kind": "folder", "root": str(root), "subject_pattern": "."}}
    model = "results/mine/models/bundled.h5"
    fresh.run(model, dataset="mine", datasets=datasets, methods=["bundled"], detector="cnn")
    ours, own = (
        each.locate(portrait.PHOTO, min_face=40)[0]
        for each in (load_model(fresh.folder / model), portrait.bundled())
    )
    np.testing.assert_allclose(ours.points, own.points)


def test_ones_own_model_is_the_parent_for_any_object(planned, tmp_path):
    portrait.bundled().save(own := tmp_path / "own.h5")
    methods = planned([36, 45, 30], are_faces=False, from_model="own.h5")
    assert methods["cascade-tuned"].parent == own
    assert own in methods["cascade-tuned"].modules
    with pytest.raises(InputError, match="no chosen method starts from it"):
        planned(from_model="own.h5", methods=["asm", "bundled"])
    with pytest.raises(InputError, match="Give a copy"):
        planned(from_model="results/mine/models/cascade.h5")


def test_a_model_is_not_tested_on_images_that_its_parents_learned_from(tmp_path):
    def dataset(**splits):
        blank = np.zeros((68, 2)), np.zeros((2, 2))
        faces = [
            Face(name, tmp_path, name, *blank, split=split, digest=name * 32)
            for name, split in splits.items()
        ]
        return Dataset(IBUG68, tuple(faces))

    def child(parent, faces):
        return replace(parent, weights={**parent.weights, SEEN: seen_images(faces, parent)})

    first = child(portrait.bundled(), dataset(a="train", b="test"))
    second = child(first, dataset(f="train", b="test"))
    check_unseen(dataset(a="train", f="evaluation", b="test"), second)
    with pytest.raises(InputError, match=r"2 test images \(a.*f\)"):
        check_unseen(dataset(a="test", b="test", f="test"), second)
    assert noting_seen(dataset(b="", c=""), second).notes == ()
    (note,) = noting_seen(dataset(a="", b="", f=""), second).notes
    assert "learned from 2 of these images" in note
    assert note.endswith(": a, f.")


def test_a_dataset_does_not_score_a_model_in_its_own_results(planned, tmp_path):
    portrait.bundled().save(own := tmp_path / "results/mine/models/cascade.h5")
    entry = {"kind": "folder", "root": str(tmp_path / "mine"), "model": str(own)}
    with pytest.raises(InputError, match=r"datasets\.mine\.model: the run may replace"):
        planned(datasets={"mine": entry})


def test_terms_pass_from_parent_data_and_detector():
    assert inherited_terms(None, None, None) == inherited_terms(None, None, "viola-jones") == []
    weights, data, boxes = inherited_terms(portrait.bundled(), "imm", "cnn")
    assert "non-commercial research" in weights
    assert "imm" in data
    assert "cnn" in boxes
