"""The published benchmarks' splits and subsets, and users' own breakdowns."""

from dataclasses import replace

import numpy as np
import pytest
from data import sketches
from report.made_up import make_dataset, make_run, with_faces

from asmpipe.datasets.faces import Dataset
from asmpipe.datasets.ingest import ingest
from asmpipe.datasets.kinds import KINDS
from asmpipe.datasets.splits import make_split
from asmpipe.datasets.subsets import subsets_of
from asmpipe.errors import InputError
from asmpipe.evaluation.summary import Summary
from asmpipe.report.sections.darkness import darkness_section
from asmpipe.report.sections.subsets import subsets_section


def prepared(root, kind, breakdown=()):
    """The dataset as a job loads it, and the names of each subset's images."""
    entry = {"kind": kind, "root": "."}
    ingest(entry, root).save(root / "faces.h5")
    dataset = Dataset.load(root / "faces.h5")
    dataset = make_split(dataset, entry, 0).applied_to(dataset)
    subsets = subsets_of(dataset, KINDS[kind], breakdown)
    return dataset, {k: [dataset.faces[row].path.stem for row in v] for k, v in subsets.items()}


def test_dlibs_archive_of_300w_is_read_without_its_twins(tmp_path):
    root = tmp_path / "ibug_300W_large_face_landmark_dataset"
    names = [f"afw/{photo}_{face}.jpg" for photo in range(6) for face in (1, 2)]
    names += ["lfpw/testset/a.png", "helen/testset/b_1.jpg", "ibug/image_3_1.jpg"]
    sketches.write_faces(root, names, sketches.ibug68())
    for name in names:
        sketches.write_image(root / f"{name[:-4]}_mirror.jpg")
    (root / "labels_ibug_300W.xml").write_text(sketches.xml_text([(names[0], sketches.ibug68())]))
    dataset, subsets = prepared(tmp_path, "300w")
    assert subsets == {
        "challenging": ["image_3_1"],
        "common": ["b_1", "a"],
        "full": ["b_1", "image_3_1", "a"],
    }
    assert (len(dataset.rows("train")), len(dataset.rows("evaluation"))) == (10, 2)
    assert "There is no lfpw/trainset" in " ".join(dataset.notes)


def test_wflws_lists_split_its_faces_and_their_attributes_make_subsets(tmp_path):
    def line(name, flags="0 0 0 0 0 0", shift=0):
        sketches.write_image(tmp_path / f"WFLW_images/0--Parade/{name}.jpg")
        points = sketches.placed(sketches.wflw98(), name) + shift
        return f"{' '.join(map(str, points.flat))} 5 5 55 55 {flags} 0--Parade/{name}.jpg\n"

    (lists := tmp_path / "WFLW_annotations").mkdir()
    train = [*map(line, range(10)), line("both", shift=6)]
    test = [line("both", "1 0 0 0 0 1"), line("dark", "0 0 1 0 0 1"), line("plain")]
    for name, lines in {"rect_attr_train": train, "rect_attr_test": test, "test": test}.items():
        (lists / f"list_98pt_{name}.txt").write_text("".join(lines))
    dataset, subsets = prepared(tmp_path, "wflw")
    assert subsets == {
        "blur": ["both", "dark"],
        "illumination": ["dark"],
        "pose": ["both"],
        "full": ["both", "dark", "plain"],
    }
    assert dataset.scheme.name == "wflw98"
    assert len(dataset.rows("train") + dataset.rows("evaluation")) == 10


def test_a_column_or_a_subfolder_breaks_the_test_set_down(tmp_path):
    names = [f"train/{n}.png" for n in range(9)] + ["test/a/x.png", "test/a/y.png", "test/b/z.png"]
    rows = [(n, "no" if "y" in n else "yes", sketches.placed(sketches.imm58(), n)) for n in names]
    for name in names:
        sketches.write_image(tmp_path / name)
    (tmp_path / "faces.csv").write_text(sketches.csv_text(rows, ["Has Glasses"]))
    assert prepared(tmp_path, "folder", ["folder", "Has Glasses"])[1] == {
        "folder: test/a": ["x", "y"],
        "folder: test/b": ["z"],
        "has_glasses: no": ["y"],
        "has_glasses: yes": ["x", "z"],
        "full": ["x", "y", "z"],
    }
    with pytest.raises(InputError, match=r"no column age\. Choose from folder, has_glasses"):
        prepared(tmp_path, "folder", ["age"])


@pytest.fixture
def run(tmp_path):
    """The first six test faces are off by 1 px, which is 2%, and the other six by 4 px."""
    run = make_run(make_dataset(tmp_path, shots=1), {"asm": (3, 5)}, kind="300w")
    fits = run.methods["asm"].fits["given", "test"]
    fits.points[:] = run.dataset.shapes(fits.rows) + np.repeat([[[1, 0]], [[4, 0]]], 6, axis=0)
    return run


def test_each_subset_has_its_own_error_beside_the_published_one(run):
    rows = run.dataset.rows("test")
    subsets = {"common": rows[:6], "challenging": rows[6:], "full": rows}
    (table,) = subsets_section(Summary(replace(run, subsets=subsets))).blocks
    fields = {key: v for column in table.columns for key, v in column.fields().items()}
    assert fields["relative_error"] == pytest.approx([2, 8, 5])
    assert fields["relative_error_high"][:2] == pytest.approx([2, 8])
    assert fields["published_nme_outer"] == [2.91, 5.11, 3.34]


def test_darkness_is_charged_against_the_subjects_seen_in_it(run):
    def half_in_the_dark(face):
        dark = face.split == "darkened"
        return replace(face, subject=f"test-{int(face.subject[5:]) % 6}") if dark else face

    summary = Summary(with_faces(run, half_in_the_dark))
    columns = {c.key: c.values[0] for c in darkness_section(summary).blocks[2].columns}
    assert columns["cost"].value == pytest.approx(columns["darkened_relative_error"].value - 2)
