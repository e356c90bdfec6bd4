"""Reading what labelling tools export."""

import json
import re
from contextlib import suppress

import numpy as np
import pytest
from data import tool_files
from data.tool_files import BOX, EDGES, IMAGES, NAMES, OCCLUDED, SHAPES, TOOLS, write_files

from asmpipe.datasets.ingest import ingest
from asmpipe.datasets.inventory import take_inventory
from asmpipe.datasets.source import read_source
from asmpipe.errors import InputError
from asmpipe.shapes.schemes import IBUG68, Scheme, contours_along


def faces_in(source, **settings):
    return [face for image in read_source(source, settings).images for face in image.faces]


def undirected(edges):
    return sorted(tuple(sorted(edge)) for edge in edges)


@pytest.mark.parametrize("tool", TOOLS)
def test_everything_that_a_file_holds_is_read(tool, tmp_path):
    files, holds = TOOLS[tool]
    images = read_source(write_files(tmp_path, files())).images
    assert tuple(image.name for image in images) == IMAGES
    faces = [face for image in images for face in image.faces]
    np.testing.assert_allclose([face.points for face in faces], SHAPES)
    assert {face.names for face in faces} == {NAMES if "names" in holds else ()}
    assert [face.occluded for face in faces] == (OCCLUDED if "occluded" in holds else [()] * 3)
    assert [face.box for face in faces] == [pytest.approx(BOX) if "box" in holds else None] * 3
    edges = Scheme("", 4, faces[0].contours).edges()
    assert undirected(edges) == (EDGES if "skeleton" in holds else [])


@pytest.mark.parametrize("tool", ["coco", "labelme", "yolo", "tps"])
def test_the_workflow_reads_them_and_plans_for_their_boxes(tool, tmp_path, monkeypatch):
    monkeypatch.setattr("asmpipe.shapes.outliers.FEWEST_SHAPES", 4)  # the shapes are random
    files, holds = TOOLS[tool]
    entry = {"kind": "folder", "root": write_files(tmp_path, files())}
    dataset = ingest(entry, tmp_path)
    np.testing.assert_allclose(dataset.shapes(range(3)), SHAPES)
    assert Scheme.from_dict(dataset.scheme.to_dict()).names == (NAMES if "names" in holds else ())
    assert take_inventory("", entry, tmp_path).has_boxes == ("box" in holds)
    assert all(face.box for face in dataset.faces) == ("box" in holds)


@pytest.mark.parametrize("tool", TOOLS)
def test_a_damaged_file_is_read_or_refused_and_never_crashes(tool, tmp_path):
    files, random, refused = TOOLS[tool][0](), np.random.default_rng(0), 0
    name, text = next(iter(files.items()))
    write_files(tmp_path, files)
    words = list(re.finditer(r'"[\w .]*"|[\w.]+', text))
    for word in random.choice(words, 40):
        other = random.choice(["", "null", "[]", "{}", '"x"', "1e999", "-3", "[[1]]", "true"])
        (tmp_path / name).write_text(text[: word.start()] + other + text[word.end() :])
        refused += 1
        with suppress(InputError):
            assert not np.isinf([face.points for face in faces_in(tmp_path)]).any()
            refused -= 1
    assert refused


@pytest.mark.parametrize(
    ("files", "old", "new", "message"),
    [
        (tool_files.coco, '"width": 96', '"width": 192', "for a 192×64 image"),
        (tool_files.coco, '"image_id": 10', '"image_id": 3', "no image has the id 3"),
        (tool_files.coco, '"id": 9', '"id": 10', "two images have the same id"),
        (tool_files.coco, '"file_name"', '"name"', "found no 'file_name'"),
        (tool_files.labelme, '"tail"', '"snout"', "'snout' is used twice"),
        (tool_files.labelme, '"point"', '"Point"', "not one of labelme's shape types"),
        (tool_files.labelme, '"tail"', '""', "a point has no label"),
        (tool_files.tps, "LM=4", "LM=5", "line 1: LM=5, but 4 points follow"),
        (tool_files.tps, "LM=4", "LM3=4", "three-dimensional"),
        (tool_files.yolo, " 2.0", " 0.9", "as x y and 0, 1 or 2"),
        (tool_files.cvat_points, "<annotations>", '<!DOCTYPE a [<!ENTITY b "c">]><a>', "entities"),
    ],
)
def test_faults_are_named(files, old, new, message, tmp_path):
    write_files(tmp_path, {name: text.replace(old, new) for name, text in files().items()})
    with pytest.raises(InputError, match=message):
        read_source(tmp_path, sizes=True)


@pytest.mark.parametrize("by", ["group", "rectangle"])
def test_several_objects_are_told_apart(by, tmp_path):
    shapes = []
    for group, left in enumerate((50, 0)):
        drawn = [(n, "point", [[left + 5 + i, 9]]) for i, n in enumerate("pq")]
        drawn.append(("b", "rectangle", [[left, 0], [left + 40, 30]]))
        owner = {"group_id": group if by == "group" else None}
        shapes += [{"label": n, "shape_type": kind, "points": p} | owner for n, kind, p in drawn]
    write_files(tmp_path, {"a.json": json.dumps({"imagePath": "a.png", "shapes": shapes})})
    found = [(face.points.tolist(), face.box) for face in faces_in(tmp_path)]
    assert found == [([[x + 5, 9], [x + 6, 9]], (x, 0, 40, 30)) for x in (50, 0)]


@pytest.mark.parametrize("extras", ["", "10 20 110 140 0 1 0 0 0 1 "])
def test_wflws_lists(extras, tmp_path):
    points = np.arange(1, 197).reshape(98, 2)
    (tmp_path / "list.txt").write_text(f"{' '.join(map(str, points.flat))} {extras}0--A/b.jpg\n")
    (image,) = read_source(tmp_path).images
    assert (image.name, image.faces[0].points.tolist()) == ("0--A/b.jpg", points.tolist())
    assert image.faces[0].box == ((10, 20, 100, 120) if extras else None)


def test_a_label_in_another_case_is_no_new_point(tmp_path):
    files = tool_files.labelme()
    write_files(tmp_path, files | {"b.json": files["b.json"].replace("snout", "Snout")})
    with pytest.raises(InputError, match="spelt both 'snout' and 'Snout'"):
        read_source(tmp_path)


def test_celebas_list(tmp_path):
    (tmp_path / "list.txt").write_text("1\nlefteye_x lefteye_y nose_x nose_y\n1.jpg 6  8  9 11\n")
    (face,) = faces_in(tmp_path)
    assert (face.names, face.points.tolist()) == (("lefteye", "nose"), [[6, 8], [9, 11]])


def test_other_files_and_predictions_beside_annotations_are_passed_over(tmp_path):
    moved = tool_files.own_json()["faces.json"].replace(str(SHAPES[0, 0, 0]), "1.5")
    others = {
        "faces.json": moved,
        "notes.txt": "3 mice",
        "labels/a.txt": "0 .5 .5 .2 .2",
        "s.json": "[]",
    }
    write_files(tmp_path, tool_files.coco() | others)
    np.testing.assert_allclose([face.points for face in faces_in(tmp_path)], SHAPES)


def test_a_size_is_asked_for_where_the_format_needs_one(tmp_path):
    (tmp_path / "a.tps").write_text(tool_files.tps()["mice.TPS"])
    with pytest.raises(InputError, match="--images"):
        read_source(tmp_path)


def test_contours_take_each_edge_of_any_skeleton_once():
    found = contours_along(IBUG68.edges(), 68)
    assert {(c.points, c.closed) for c in found} == {(c.points, c.closed) for c in IBUG68.contours}
    random = np.random.default_rng(0)
    for _ in range(100):
        edges = {(a, b) for a, b in np.sort(random.integers(0, 8, (10, 2))).tolist() if a != b}
        scheme = Scheme("", 8, contours_along(edges, 8))
        assert undirected(scheme.edges()) == sorted(edges)
        assert {point for contour in scheme.contours for point in contour.points} == {*range(8)}


def test_a_totals_row_is_no_face(tmp_path):
    (tmp_path / "a.csv").write_text(
        "image,x0,y0,x1,y1\na.png,1,2,3,4\nb.png,2,3,4,5\nTotal,3,5,7,9"
    )
    source = read_source(tmp_path / "a.csv")
    assert [image.name for image in source.images] == ["a.png", "b.png"]
    assert source.notes == ["Passed over the table's last row, Total."]


def test_spacing_accents_and_a_missing_type_change_no_point(tmp_path):
    spellings = {"a": ["née", "left ear"], "b": ["ne\u0301e", " left\xa0ear"]}
    for name, (one, other) in spellings.items():
        shapes = [{"label": one, "points": [[1, 2]], "shape_type": "point"}]
        shapes += [{"label": other, "points": [[3, 4]]}]
        document = {"imagePath": f"{name}.png", "shapes": shapes}
        (tmp_path / f"{name}.json").write_text(json.dumps(document))
    read = [(face.names, face.points.tolist()) for face in faces_in(tmp_path)]
    assert read == [(("née", "left ear"), [[1, 2], [3, 4]])] * 2


def test_ljson_names_its_points_when_the_masks_are_text(tmp_path):
    labels = [{"label": "snout", "mask": ["1"]}, {"label": "tail", "mask": ["0"]}]
    document = {"landmarks": {"points": [[1, 2], [3, 4]]}, "labels": labels}
    (tmp_path / "a.ljson").write_text(json.dumps(document))
    assert faces_in(tmp_path)[0].names == ("tail", "snout")
