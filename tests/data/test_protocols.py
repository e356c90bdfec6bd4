import hashlib
import shutil
from collections import Counter
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from data import sketches
from data.sketches import asf_text, placed, write_faces, write_image

from asmpipe.datasets.faces import Dataset, Face
from asmpipe.datasets.ingest import ingest
from asmpipe.datasets.kinds import lausanne
from asmpipe.datasets.splits import Split, make_split
from asmpipe.errors import InputError
from asmpipe.shapes.schemes import IBUG68, IMM58, XM2VTS68

FOLDER = {"kind": "folder"}


def assign_splits(dataset, entry, seed):
    return make_split(dataset, entry, seed).applied_to(dataset)


def prepared(root, kind, **settings):
    entry = {"kind": kind, "root": root.name, **settings}
    return assign_splits(ingest(entry, root.parent), entry, seed=0)


def sizes(dataset):
    return [len(dataset.rows(split)) for split in ("train", "evaluation", "test", "darkened")]


def stems(dataset, split):
    return {dataset.faces[row].path.stem for row in dataset.rows(split)}


def write_xm2vts(root, subjects, shape):
    names = [
        f"{s}/{s}_{session}_{shot}.ppm" for s, session, shot in product(subjects, "1234", "12")
    ]
    write_faces(root, names, shape)


def test_lausanne_counts(tmp_path):
    subjects = lausanne.CLIENTS + lausanne.EVALUATION_IMPOSTORS + lausanne.TEST_IMPOSTORS
    write_xm2vts(tmp_path, subjects, sketches.xm2vts68())
    entry = {"kind": "xm2vts", "root": "."}
    dataset = ingest(entry, tmp_path)
    first = assign_splits(dataset, entry | {"configuration": "I"}, 0)
    second = assign_splits(dataset, entry | {"configuration": "II"}, 0)
    assert dataset.scheme == XM2VTS68
    assert (sizes(first), sizes(second)) == ([600, 800, 960, 960], [800, 600, 960, 960])
    assert {"003_3_1"} <= stems(first, "train") & stems(second, "evaluation")
    assert {"003_4_2", "001_1_1"} <= stems(first, "test") == stems(second, "test")


def test_xm2vts_gaps_darkened_images_and_ibugs_markup(tmp_path):
    write_xm2vts(tmp_path, ["000", "001", "003", "004"], sketches.ibug68())
    for shot in ("l1", "l2"):
        write_image(tmp_path / f"dark/003_4_{shot}.ppm")
    (tmp_path / "dark/003_4_l1.pos").write_text("40 20 20 21")
    (tmp_path / "eyes.txt").write_text("003_4_l2 20 22 40 23\n003_1_1 9 9 30 9\n371_1_1 1 2 30 4\n")
    (tmp_path / "readme.txt").write_text("Files are named like 000_1_1.ppm")
    (tmp_path / "003/003_1_1.pts").unlink()
    dataset = prepared(tmp_path, "xm2vts")
    assert (dataset.scheme, sizes(dataset)) == (IBUG68, [5, 14, 12, 2])
    assert "Skipped 1 image with no markup: 003_1_1." in dataset.notes
    dark = dataset.faces[dataset.rows("darkened")[0]]
    assert (dark.eyes.tolist(), dark.shadow_seed) == ([[20, 21], [40, 20]], None)
    assert np.isnan(dark.points).all()
    (tmp_path / "004/004_1_1.ppm").unlink()
    write_faces(tmp_path, ["001/001_1_1.ppm"], sketches.xm2vts68())
    with pytest.raises(
        InputError, match=r"(?s)no image \(1\): 004/004_1_1.*001_1_1.pts: the shape"
    ):
        prepared(tmp_path, "xm2vts")


@pytest.mark.parametrize(
    ("shape", "scheme", "origin"),
    [
        (sketches.xm2vts68(), None, 0),
        (sketches.xm2vts68(), "infer", 0),
        (sketches.ibug68(), None, 1),
    ],
)
def test_cootes_markup_counts_from_zero_and_ibugs_from_one(tmp_path, shape, scheme, origin):
    write_xm2vts(tmp_path, ["003"], shape)
    dataset = ingest({"kind": "xm2vts", "root": ".", "scheme": scheme}, tmp_path)
    face = dataset.faces[0]
    written = np.loadtxt(face.path.with_suffix(".pts"), skiprows=3, max_rows=68)
    np.testing.assert_allclose(face.points, written - origin)
    np.testing.assert_allclose(face.eyes, dataset.scheme.eye_centres(written) - origin)


def test_xm2vts_needs_the_eyes_of_its_darkened_images_and_reads_surreys_list(tmp_path):
    write_xm2vts(tmp_path, ["000", "001", "003", "004"], sketches.xm2vts68())
    for shot in ("l1", "r1"):
        write_image(tmp_path / f"dark/003_4_{shot}.ppm")
    lines = ["003_4_l1 40 20 20 21\n", "003_4_r1 41 22 21 23\n"]
    for text, lost in (("no eyes here", r"\(2\): 003_4_l1"), (lines[0], r"\(1\): 003_4_r1")):
        (tmp_path / "eyes.dat").write_text(text)
        with pytest.raises(InputError, match=f"darkened images whose eyes.*{lost}"):
            prepared(tmp_path, "xm2vts")
    (tmp_path / "eyes.dat").write_text("".join(lines))
    dataset = prepared(tmp_path, "xm2vts")
    dark = [dataset.faces[row] for row in dataset.rows("darkened")]
    assert [face.eyes.tolist() for face in dark] == [[[20, 21], [40, 20]], [[21, 23], [41, 22]]]


@pytest.mark.parametrize(
    ("kind", "dark", "cause"),
    [
        ("folder", "03-1m.png", r"darkened images whose eyes.*03-1m"),
        ("folder", "03-1m.cr2", r"has no image of this dataset. Found: 03-1m.cr2"),
        ("imm", "03-1m_dark.png", r"has no image of this dataset. Found: 03-1m_dark.png"),
    ],
)
def test_an_unusable_darkened_folder_is_never_replaced_by_simulation(tmp_path, kind, dark, cause):
    for name in (f"{subject:02}-{shot}m" for subject in range(1, 7) for shot in range(1, 7)):
        write_image(tmp_path / f"lit/{name}.png")
        text = asf_text(placed(sketches.imm58(), name), IMM58)
        (tmp_path / f"lit/{name}.asf").write_text(text)
    write_image(tmp_path / "dark/any.png")
    (tmp_path / "dark/any.png").rename(tmp_path / "dark" / dark)
    with pytest.raises(InputError, match=cause):
        prepared(tmp_path / "lit", kind, darkened="dark")


def test_caltech_split(tmp_path):
    names = [f"image_{number:04}" for number in range(1, 451)]
    write_faces(tmp_path, [f"{name}.jpg" for name in names], sketches.xm2vts68())
    dataset = prepared(tmp_path, "caltech")
    assert sizes(dataset) == [240, 60, 150, 150]
    order = sorted(names, key=lambda name: hashlib.sha256(name.encode()).digest())
    assert stems(dataset, "test") == set(order[:150])
    assert stems(dataset, "evaluation") == set(order[150:210])


def test_imm_as_downloaded_and_with_darkened_twins(tmp_path):
    def write(folder):
        for name in (f"{n:02}-{shot}m" for n, shot in product(range(1, 7), range(1, 4))):
            write_image(folder / f"{name}.jpg")
            (folder / f"{name}.asf").write_text(asf_text(placed(sketches.imm58(), name), IMM58))

    write(tmp_path / "imm/imm_face_db")
    write_image(tmp_path / "imm/overview.jpg")
    dataset = prepared(tmp_path / "imm", "imm", darkened="dark")
    assert sizes(dataset) == [9, 3, 6, 6]
    tests, darkened = ([dataset.faces[r] for r in dataset.rows(s)] for s in ("test", "darkened"))
    assert [face.image for face in darkened] == [face.image for face in tests]
    assert len({face.shadow_seed for face in darkened} - {None}) == 6
    write(tmp_path / "dark")
    for kind in ("imm", "imm-random"):
        dataset = prepared(tmp_path / "imm", kind, darkened="dark")
        assert stems(dataset, "darkened") == stems(dataset, "test")
        assert dataset.faces[-1].image.startswith("../dark/")
    for path in tmp_path.glob("dark/03-1m.*"):
        path.unlink()
    with pytest.raises(InputError, match=r"no darkened twin \(1\): 03-1m"):
        prepared(tmp_path / "imm", "imm", darkened="dark")


def test_300w_keeps_photos_together_and_drops_twins_of_test_images(tmp_path):
    names = [f"helen/trainset/{photo}_{face}.jpg" for photo in range(15) for face in (1, 2)]
    names += [f"lfpw/{part}/image_{n}.png" for part in ("trainset", "testset") for n in range(11)]
    write_faces(tmp_path, [*names, "afw/1_1.jpg", "helen/testset/99_1.jpg"], sketches.ibug68())
    shutil.copy(tmp_path / "lfpw/testset/image_3.png", tmp_path / "lfpw/trainset/image_0.png")
    dataset = prepared(tmp_path, "300w")
    assert sum(sizes(dataset)[:2]) == 41
    assert sizes(dataset)[1:] in ([4, 12, 12], [5, 12, 12])
    assert "lfpw/trainset/image_0.png" in " ".join(dataset.notes)
    photos = {(f.image.split("_")[0], f.split) for f in dataset.faces if "helen" in f.image}
    assert len(photos) == 17  # the test photo is also darkened


@pytest.mark.parametrize(("darkened", "noted"), [(2, True), (3, False)])
def test_a_darkened_set_that_lacks_test_subjects_is_noted(tmp_path, darkened, noted):
    counts = {"trainset": range(10, 21), "testset": range(3), "darkened": range(darkened)}
    names = [f"lfpw/{part}/image_{n}.png" for part, numbers in counts.items() for n in numbers]
    write_faces(tmp_path, names, sketches.ibug68())
    notes = [note for note in prepared(tmp_path, "300w").notes if "darkened set shows" in note]
    assert ["shows 2 of the 3 test subjects" in note for note in notes] == [True] * noted


def people(counts):
    points = np.zeros((3, 2))
    faces = (
        Face(
            f"{person}_{i}",
            Path(f"/{person}_{i}"),
            str(person),
            points,
            points[:2],
            digest=f"{person}_{i}",
        )
        for person, count in enumerate(counts)
        for i in range(count)
    )
    return Dataset(IMM58, tuple(faces))


def test_subjects_stay_on_one_side_in_the_shares_asked_for():
    random = np.random.default_rng(0)
    for seed in range(40):
        counts = random.integers(3, 9, random.integers(3, 60))
        dataset = assign_splits(people(counts), FOLDER, seed)
        sides = {(face.subject, face.split) for face in dataset.faces if face.split != "darkened"}
        assert len(sides) == len(counts)
        assert np.abs(sizes(dataset)[:3] - counts.sum() * np.array([0.65, 0.15, 0.2])).max() <= 13
    assert sizes(assign_splits(people([1] * 200), FOLDER, 0)) == [130, 30, 40, 40]
    assert sizes(assign_splits(people([1] * 10), FOLDER | {"split": [3, 1, 1]}, 0)) == [6, 2, 2, 2]


def test_the_seed_alone_decides_the_split():
    dataset = people([2] * 30)
    backwards = replace(dataset, faces=dataset.faces[::-1])
    first, again, other = (
        stems(assign_splits(d, FOLDER, seed), "test")
        for d, seed in ((dataset, 1), (backwards, 1), (dataset, 2))
    )
    assert first == again != other


def test_subjects_in_one_photo_stay_together():
    dataset = people([1] * 40)
    faces = tuple(replace(f, digest=str(row // 4)) for row, f in enumerate(dataset.faces))
    split = assign_splits(replace(dataset, faces=faces), FOLDER, 0)
    assert set(Counter((face.digest, face.split) for face in split.faces).values()) == {4}


def test_a_picture_in_two_splits_and_an_empty_split_are_refused():
    dataset = people([4] * 4)
    faces = tuple(replace(face, digest=face.image[-1]) for face in dataset.faces)
    with pytest.raises(InputError, match=r"two splits: 0_0 \(test\) and 1_0 \(evaluation\)"):
        assign_splits(replace(dataset, faces=faces), {"kind": "imm"}, 0)
    with pytest.raises(InputError, match=r"set has 0 faces.*of 2 subjects"):
        assign_splits(people([9, 9]), FOLDER, 0)


def test_ones_own_darkened_images_show_no_training_subject(tmp_path):
    names = [f"{person}_{shot}.png" for person in "abcdefghij" for shot in "12"]
    write_faces(tmp_path / "mine", names, sketches.imm58())
    write_faces(tmp_path / "mine/dark", names, sketches.imm58())
    for settings in ({}, {"subject_pattern": "^."}):
        dataset = prepared(tmp_path / "mine", "folder", darkened="mine/dark", **settings)
        assert stems(dataset, "darkened") == stems(dataset, "test")


def test_eye_positions_only_score_a_model(tmp_path):
    for number in range(4):
        write_image(tmp_path / f"BioID_{number}.pgm")
        (tmp_path / f"BioID_{number}.eye").write_text("#LX LY RX RY\n40 20 20 21\n")
    for kind, model in (("bioid", None), ("folder", "model.h5")):
        dataset = prepared(tmp_path, kind, model=model)
        assert (sizes(dataset), dataset.scheme.size) == ([0, 0, 4, 4], 2)
        assert dataset.faces[0].eyes.tolist() == [[20, 21], [40, 20]]
    with pytest.raises(InputError, match="Set `model`"):
        prepared(tmp_path, "folder")


def test_real_imm(real_data):
    entry = {"kind": "imm", "root": "imm"}
    dataset = ingest(entry, real_data)
    assert sizes(assign_splits(dataset, entry, 0)) == [120, 42, 78, 78]
    random = assign_splits(dataset, {"kind": "imm-random"}, 0)
    assert sizes(random) == [128, 32, 80, 80]
    assert {"36-1m", "02-4m"} <= stems(random, "test")


def test_a_split_is_a_table_that_outlives_a_move_but_not_an_edit(tmp_path):
    write_faces(tmp_path / "a", [f"{name}.png" for name in "abcdefghij"], sketches.imm58())
    shutil.copytree(tmp_path / "a", tmp_path / "b")
    here, there = (ingest(FOLDER | {"root": root}, tmp_path) for root in "ab")
    split = make_split(here, FOLDER, 0)
    assert split.description.endswith("Faces: 6 train, 2 evaluation, 2 test, 2 darkened.")
    split.save(tmp_path / "split.json")
    assert Split.load(tmp_path / "split.json") == split
    there.save(tmp_path / "faces.h5")
    moved = split.applied_to(Dataset.load(tmp_path / "faces.h5"))
    assert {face.key: face.split for face in moved.faces} == split.table
    first = here.faces[0]
    for change in ({"points": first.points + 0.01}, {"digest": "0"}, {"box": (1, 2, 3, 4)}):
        with pytest.raises(InputError, match="other faces"):
            split.applied_to(replace(here, faces=(replace(first, **change), *here.faces[1:])))
