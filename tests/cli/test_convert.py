"""`asmpipe convert`, and the files that it and `locate` write for labelling tools."""

import csv
import json
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from data import tool_files
from data.tool_files import BOX, EDGES, HEIGHT, IMAGES, NAMES, OCCLUDED, SHAPES, write_files
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from asmpipe.cli.main import main
from asmpipe.datasets.source import read_source

# Each format's output, and what it keeps.
OUTPUTS = {
    "csv": ("out/a.csv", "box"),
    "coco": ("out/a.json", "names box occluded"),
    "cvat": ("out/a.xml", "names box occluded"),
    "labelme": ("out", "names box occluded"),
    "tps": ("out/a.tps", ""),
    "pts": ("out", ""),
}


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mice").mkdir()
    write_files(Path("mice"), tool_files.coco())


def convert(form, output, *further, source="mice"):
    return main(["convert", source, "--format", form, "--output", output, *further])


@pytest.mark.parametrize("form", OUTPUTS)
def test_a_format_keeps_what_it_can_and_says_what_it_cannot(form, capsys):
    output, keeps = OUTPUTS[form]
    assert convert(form, output) == 0
    faces = [
        f for image in read_source(Path(output), images=Path("mice")).images for f in image.faces
    ]
    np.testing.assert_allclose([face.points for face in faces], SHAPES)
    said = capsys.readouterr().err
    assert (faces[0].names == NAMES) == ("names" in keeps)
    assert (faces[0].box == BOX) == ("box" in keeps) == ("boxes" not in said)
    kept = [face.occluded for face in faces] == OCCLUDED
    assert kept == ("occluded" in keeps) == ("occlusion" not in said)
    assert bool(faces[0].contours) == ("skeleton" not in said)


def test_pycocotools_scores_the_copy_of_a_copy_as_perfect():
    assert convert("cvat", "a.xml") == convert("coco", "a.json", source="a.xml") == 0
    ours = COCO("a.json")
    (category,) = ours.loadCats(ours.getCatIds(["mouse"]))
    assert (tuple(category["keypoints"]), len(category["skeleton"])) == (NAMES, 3)
    assert {tuple(sorted(np.subtract(edge, 1))) for edge in category["skeleton"]} == set(EDGES)
    ids = {image["file_name"]: number for number, image in ours.imgs.items()}
    truth = [
        {"image_id": ids[name], "category_id": 1, "score": 1, "keypoints": tool_files.flagged(p, o)}
        for name, p, o in tool_files.FACES
    ]
    assert [each["keypoints"] for each in ours.anns.values()] == [t["keypoints"] for t in truth]
    scoring = COCOeval(ours, ours.loadRes(truth), "keypoints")
    scoring.params.kpt_oks_sigmas = np.full(4, 1e-4)
    for step in (scoring.evaluate, scoring.accumulate, scoring.summarize):
        step()
    assert scoring.stats[0] == pytest.approx(1)


def test_dlib_gets_whole_pixels_in_an_order_that_sorts_as_text():
    points = np.arange(1, 25).reshape(12, 2) + 0.75
    Path("mice/a.pts").write_text("".join(f"{x + 1} {y + 1}\n" for x, y in points))
    assert convert("dlib", "out/a.xml", source="mice/a.pts") == 0
    image = ElementTree.parse("out/a.xml").find("images/image")
    assert Path("out", image.get("file")).samefile("mice/a.png")
    parts = sorted((p.get("name"), int(p.get("x")), int(p.get("y"))) for p in image.iter("part"))
    assert [part[1:] for part in parts] == list(map(tuple, points + 0.25))


def test_tps_and_labelme_lead_to_their_images():
    assert convert("tps", "out/a.tps") == convert("labelme", "out") == 0
    lines = Path("out/a.tps").read_text().splitlines()
    assert (lines[0], lines[5]) == ("LM=4", "IMAGE=../mice/a.png")
    assert [*map(float, lines[1].split())] == pytest.approx(
        [SHAPES[0, 0, 0], HEIGHT - SHAPES[0, 0, 1]]
    )
    document = json.loads(Path("out/a.json").read_text())
    assert (document["imagePath"], document["imageData"]) == ("../mice/a.png", None)


@pytest.mark.parametrize(
    ("names", "columns"),
    [(NAMES, "snout_x"), (("=1+1", *NAMES[1:]), "'=1+1_x"), (("centre", *NAMES[1:]), "x0")],
)
def test_a_table_names_its_points_if_they_would_read_back(names, columns):
    text = tool_files.coco()["coco.json"]
    Path("mice/coco.json").write_text(text.replace(NAMES[0], names[0]))
    assert convert("csv", "a.csv") == 0
    header, *rows = csv.reader(Path("a.csv").read_text().splitlines())
    assert (header[6], tuple(row[0] for row in rows)) == (columns, IMAGES)
    np.testing.assert_allclose(read_source(Path("a.csv")).images[0].faces[0].points, SHAPES[0])


def test_markup_in_names_stays_text():
    name = '<b a="1">&amp;'
    text = tool_files.coco()["coco.json"].replace('"snout"', json.dumps(name))
    Path("mice/coco.json").write_text(text)
    assert convert("cvat", "a.xml") == 0
    assert ElementTree.parse("a.xml").find("image/skeleton/points").get("label") == name
    assert read_source(Path("a.xml")).images[0].faces[0].names[0] == name


def test_nothing_of_the_users_is_replaced():
    Path("mine.json").write_text("mine")
    before = {path: path.read_bytes() for path in Path().rglob("*.*")}
    assert convert("coco", "mine.json") == 2
    assert convert("coco", "mice/coco.json", "--overwrite") == 2
    assert convert("coco", "mice/a.png", "--overwrite") == 2
    assert {path: path.read_bytes() for path in Path().rglob("*.*")} == before
    assert convert("coco", "mine.json", "--overwrite") == convert("cvat", "mine.json") == 0


def test_a_name_cannot_lead_out_of_the_output_folder():
    Path("a.csv").write_text("image,x0,y0,x1,y1\n../../up.png,1,2,3,4\n")
    assert convert("pts", "deep/out", source="a.csv") == 0
    assert list(Path().rglob("*.pts")) == [Path("deep/out/up.pts")]


def test_a_fault_stops_it_before_anything_is_written():
    Path("a.csv").write_text("image,x0,y0,x1,y1\na.png,1,2,3,4\nb.png,1,2,3,four\n")
    assert convert("pts", "out", source="a.csv") == 2
    assert not Path("out").exists()
