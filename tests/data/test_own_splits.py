"""How a user's folder is split when nothing is said about it."""

import shutil
from itertools import product

import cv2
import numpy as np
import pytest
from data.sketches import SIDE, csv_text, generator, imm58, placed, write_faces, write_image
from PIL import Image

from asmpipe.datasets.ingest import ingest
from asmpipe.datasets.splits import make_split
from asmpipe.io.formats.pts import format_pts
from asmpipe.shapes.schemes import IMM58

PEOPLE = ["ann", "bob", "cy", "di", "ed", "flo", "gus", "hal", "ivy", "val", "kim", "lee"]


def split(root, **settings):
    """Each image's split, each image's group, and the description."""
    entry = {"kind": "folder", "root": ".", **settings}
    dataset = ingest(entry, root)
    made = make_split(dataset, entry, 0)
    faces = [face for face in made.applied_to(dataset).faces if face.split != "darkened"]
    return {f.image: f.split for f in faces}, {f.image: f.group for f in faces}, made.description


def partition(labels):
    return {frozenset(key for key in labels if labels[key] == label) for label in labels.values()}


@pytest.mark.parametrize(
    ("layout", "said"),
    [
        ("{number:02}_{shot:02}", "start of their name"),
        ("{name}{shot}", "start of their name"),
        ("IMG_{name} ({shot})", "start of their name"),
        ("P{number}_cam{half}_{shot}", "start of their name"),
        ("{name}_{mood}", "start of their name"),
        ("day{shot}/{name}_1", "start of their name"),
        ("s{number}/{shot}", "subfolder"),
        ("images/{name}/frame_{shot}", "subfolder"),
        ("{sex}/{name}/{mood}", "subfolder"),
        ("i{number:03}q{letter}-fn", "start of their name"),
    ],
)
def test_a_persons_images_stay_together(layout, said, tmp_path):
    people = {
        layout.format(
            number=number,
            name=name,
            sex="mf"[number % 2],
            shot=shot,
            half=shot % 2,
            letter="abcd"[shot],
            mood=("calm", "glad", "sad", "cross")[shot],
        )
        + ".png": name
        for (number, name), shot in product(enumerate(PEOPLE), range(4))
    }
    write_faces(tmp_path, people, imm58())
    splits, groups, description = split(tmp_path)
    assert partition(groups) == partition(people)
    assert len({(people[image], side) for image, side in splits.items()}) == len(PEOPLE)
    assert said in description


def test_few_people_with_many_numbered_photos(tmp_path):
    people = {f"{name}/img_{shot}.png": name for name in PEOPLE[:4] for shot in range(9)}
    write_faces(tmp_path, people, imm58())
    assert partition(split(tmp_path)[1]) == partition(people)


@pytest.mark.parametrize("layout", ["image_{:04}.png", "all/f{}.png", "{1}/{0}.png"])
def test_what_all_images_share_groups_nothing(layout, tmp_path):
    write_faces(tmp_path, [layout.format(n, "mf"[n % 2]) for n in range(20)], imm58())
    _, groups, description = split(tmp_path)
    assert len(set(groups.values())) == 20
    assert "by image. If one person or specimen is on both sides" in description
    assert description.endswith("13 train, 3 evaluation, 4 test, 4 darkened.")


def test_a_column_names_the_people_and_mirror_twins_follow_them(tmp_path):
    names = [f"{n}.png" for n in range(24)]
    rows = [(name, PEOPLE[n % 12], placed(imm58(), name)) for n, name in enumerate(names)]
    rows.append(("3_mirror.png", "", placed(imm58(), "twin")))
    for name, *_ in rows:
        write_image(tmp_path / name)
    (tmp_path / "a.csv").write_text(csv_text(rows, extra=["Participant ID"]))
    _, groups, description = split(tmp_path)
    assert partition(groups) == partition({name: who or PEOPLE[3] for name, who, _ in rows})
    assert "a subject in the table" in description


def test_resaved_cropped_and_mirrored_copies_stay_with_their_picture(tmp_path):
    pictures = {}
    for number in range(12):
        noise = generator(number).normal(0, 400, (SIDE, SIDE))
        grey = (128 + cv2.GaussianBlur(noise, (0, 0), 2)).clip(0, 255).astype(np.uint8)
        points = placed(imm58(), number)
        copies = [
            (grey, points),
            (cv2.resize(grey, None, fx=2, fy=2) // 2 + 30, 2 * points + 0.5),
            (grey[3:, 2:], points - (2, 3)),
            (grey[:, ::-1], (points * (-1, 1) + (SIDE - 1, 0))[list(IMM58.mirror)]),
        ]
        for index, (pixels, shape) in enumerate(copies):
            name = f"{12 * index + number}.jpg"
            Image.fromarray(pixels).save(tmp_path / name, quality=70)
            (tmp_path / name).with_suffix(".pts").write_text(format_pts(shape))
            pictures[name] = number
    _, groups, description = split(tmp_path)
    assert partition(groups) == partition(pictures)
    assert "near-identical" in description


@pytest.mark.parametrize(
    "folders",
    [
        ("train", "val", "test"),
        ("images/Training", "images/Validation", "images/Testing"),
        ("trainset/images", "valid/images", "test_set/images"),
        ("train2017", "dev", "test2017"),
    ],
)
def test_named_folders_are_the_split(folders, tmp_path):
    sides = dict(zip(folders, ("train", "evaluation", "test"), strict=True))
    expected = {f"{folder}/{n}.png": side for folder, side in sides.items() for n in range(4)}
    write_faces(tmp_path, expected, imm58())
    splits, _, description = split(tmp_path, split=[8, 1, 1])
    assert splits == expected
    assert "as the folders are named" in description
    assert "related" not in description


@pytest.mark.parametrize("held_out", ["test", "val"])
def test_two_folders_lend_training_people_to_evaluate(held_out, tmp_path):
    names = [f"train/{name}_{shot}.png" for name in PEOPLE[:8] for shot in "12"]
    tests = [f"{held_out}/{name}_3.png" for name in PEOPLE[7:]]
    write_faces(tmp_path, [*names, *tests, "train/copy.png"], imm58())
    shutil.copy(tmp_path / tests[-1], tmp_path / "train/copy.png")
    splits, _, description = split(tmp_path)
    assert {image for image, side in splits.items() if side == "test"} == set(tests)
    assert "train/copy.png" not in splits
    assert len({(name[:-6], splits[name]) for name in names}) == 8
    assert {splits[name] for name in names} == {"train", "evaluation"}
    assert f"{held_out}/ tests" in description
    assert ("look related" in description) == (splits["train/hal_1.png"] == "train")
