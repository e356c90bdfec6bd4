"""`locate` loses nothing: not the user's files, not finished work, and not the rest of a batch."""

import csv
import json
import os
import signal
import subprocess
import sys
from dataclasses import replace
from itertools import cycle
from pathlib import Path

import numpy as np
import pytest
from conftest import REPOSITORY
from PIL import Image

from asmpipe.cli.main import main
from asmpipe.cli.output_formats import DOCUMENTS
from asmpipe.io.formats.any_format import read_file
from asmpipe.io.images import read_grey
from asmpipe.located import LocatedFace
from asmpipe.model import Model, load_model
from asmpipe.problems import Problems

RELEASED = REPOSITORY / "tests/released/files"
COMMAND = ["locate", "--model", str(RELEASED / "lbp-square.h5"), "--min-face", "60"]
FORMS = {
    "csv": ["-o", "out/faces.csv"],
    "json": ["-o", "out/faces.json"],
    "pts": ["-o", "out", "--format", "pts"],
    "labelme": ["-o", "out", "--format", "labelme"],
    **{form: ["-o", "out/faces", "--format", form] for form in ("coco", "cvat", "dlib", "tps")},
}
EACH_FORM = pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
EACH_OUTPUT = pytest.mark.parametrize(
    ("options", "file"),
    [
        (FORMS["csv"], Path("out/faces.csv")),
        (FORMS["json"], Path("out/faces.json")),
        (FORMS["pts"], Path("out/a.pts")),
        (FORMS["pts"], Path("out/a.face2.pts")),
        (FORMS["coco"], Path("out/faces")),
        (FORMS["labelme"], Path("out/a.json")),
        (["--overlay", "out"], Path("out/a.overlay.jpg")),
    ],
    ids=["csv", "json", "pts", "second pts", "coco", "labelme", "overlay"],
)


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in ("photos", "out"):
        Path(folder).mkdir()
    add_photos("a.png")


def add_photos(*names, faces=2):
    with Image.open(RELEASED / "picture.png") as picture:
        for name in names:
            picture.crop((0, 0, (20, 215, 340)[faces], 240)).save(f"photos/{name}", "PNG")


def locate(*arguments):
    return main([*COMMAND, *arguments])


def contents(folder="out"):
    return {path.name: path.read_bytes() for path in Path(folder).glob("[!.]*")}


def before_each_image(monkeypatch, action):
    """Returns the list of the names that are searched."""
    names, usual = [], read_grey

    def watched(path):
        names.append(path.name)
        action(path.name)
        return usual(path)

    monkeypatch.setattr("asmpipe.cli.locate.read_grey", watched)
    return names


@EACH_OUTPUT
@pytest.mark.parametrize("edited", [False, True], ids=["foreign", "edited"])
def test_a_users_file_is_replaced_only_on_request(options, file, edited, capsys):
    if edited:
        assert locate("photos", *options) == 0
    file.write_bytes((file.read_bytes() if edited else b"") + b"1 1\n")
    before = contents()
    assert locate("photos", *options) == 2
    assert f"{file} exists" in capsys.readouterr().err
    assert contents() == before
    assert locate("photos", *options, "--overwrite") == 0
    assert not file.read_bytes().endswith(b"1 1\n")


@EACH_OUTPUT
@pytest.mark.parametrize("link", [Path.symlink_to, Path.hardlink_to])
def test_its_own_file_is_replaced_and_keeps_its_permissions_and_links(options, file, link):
    twin = Path("kept elsewhere").absolute()
    twin.touch(0o640)
    link(file, twin)
    assert locate("photos", *options) == 0
    first = twin.read_bytes()
    assert locate("photos", *options, "--model", str(RELEASED / "lbp-divided.h5")) == 0
    assert file.samefile(twin)
    assert b"" != first != twin.read_bytes()
    assert twin.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize("form", ["csv", "pts"])
def test_a_file_that_appears_during_the_call_is_kept(form, monkeypatch):
    file = Path("out/faces.csv" if form == "csv" else "out/a.pts")
    before_each_image(monkeypatch, lambda _: file.write_text("mine"))
    assert locate("photos", *FORMS[form]) != 0
    assert file.read_text() == "mine"


@EACH_FORM
def test_a_call_that_reads_no_image_writes_nothing(form, capsys):
    assert locate("fotos", *form, "--overlay", "drawn") == 1
    assert [*Path("out").iterdir(), *Path().glob("drawn")] == []
    locate("photos", *form)
    before = contents()
    assert locate("a.png", *form, "--overwrite") == 1
    assert contents() == before
    assert locate("fotos") == 1
    assert not capsys.readouterr().out


def test_no_two_photos_share_a_pts_file():
    add_photos("a.face2.png", "b.png", "b.jpg", "b.png.jpg", faces=1)
    assert locate("photos", *FORMS["pts"]) == 0
    stems = ["a", "a.face2", "a.face2.png", "b.png", "b.jpg", "b.png.jpg"]
    assert set(contents()) == {f"{stem}.pts" for stem in stems}


def test_a_photo_removes_its_own_lost_faces_and_no_others():
    add_photos("a.face2.png", faces=1)
    locate("photos/a.face2.png", *FORMS["pts"])
    other = contents()
    for faces, own in ((2, {"a.pts", "a.face2.pts"}), (1, {"a.pts"}), (0, set())):
        add_photos("a.png", faces=faces)
        assert locate("photos/a.png", *FORMS["pts"]) == 0
        assert contents().keys() - other.keys() == own
        assert other.items() <= contents().items()
    Path("out/a.face7.pts").write_text("1 1\n")
    assert locate("photos/a.png", *FORMS["pts"]) == 2


@pytest.mark.parametrize(
    ("form", "number"),
    list(zip(FORMS.values(), cycle([signal.SIGINT, signal.SIGTERM, signal.SIGHUP]))),
    ids=FORMS,
)
def test_a_stopped_call_keeps_its_work_and_resumes(form, number, monkeypatch):
    plain = form[-1] in ("cvat", "dlib", "tps")  # these cannot hold any name
    odd = ['a<&"b.png', "aü.png"] if plain else ['a\n,"b.png', os.fsdecode(b"a\xff.png")]
    add_photos("=1.png", "'=1.png", *odd)
    add_photos(*(f"z{index:02}.png" for index in range(12)), faces=1)
    usual = signal.signal(number, signal.default_int_handler)
    locate("photos", *form)
    whole = contents(Path("out").rename("whole"))
    names = before_each_image(
        monkeypatch, lambda n: n == "z00.png" and os.kill(os.getpid(), number)
    )
    assert locate("photos", *form, "--cores", "2") == 128 + number
    assert signal.signal(number, usual) is signal.default_int_handler
    assert 6 <= len(names) < 17
    if "out/faces.json" in form:
        assert len(json.loads(contents()["faces.json"])) == len(names)
    for _ in range(2):
        assert locate("photos", *form, "--resume") == 0
        assert len(names) == len(set(names)) == 17
        assert contents() == whole


def test_repeated_signals_from_outside_keep_the_finished_rows():
    os.mkfifo("slow.png")
    command = [sys.executable, "-m", "asmpipe", *COMMAND, "photos", "slow.png", *FORMS["csv"]]
    with subprocess.Popen(command, env=os.environ | {"PYTHONPATH": str(REPOSITORY / "src")}) as run:
        with Path("slow.png").open("wb") as pipe:  # opens once the command has reached it
            run.terminate()
            run.send_signal(signal.SIGINT)
            pipe.write(Path("photos/a.png").read_bytes())
        assert run.wait() in (130, 143)
    assert len(Path("out/faces.csv").read_text().splitlines()) == 5


@pytest.mark.parametrize(
    "change",
    [
        ["photos", "--min-face", "100"],
        ["photos", "--model", str(RELEASED / "elbp.h5")],
        ["photos", "--max-faces", "1"],
        ["photos", "--format", "json"],
        ["other"],
    ],
)
def test_resuming_never_mixes_two_kinds_of_result(change, capsys):
    Path("other").symlink_to("photos")
    locate("photos", *FORMS["csv"])
    before = contents()
    assert locate(*change, *FORMS["csv"], "--resume") == 2
    assert "cannot resume" in capsys.readouterr().err
    assert contents() == before


def test_resuming_redoes_the_pts_files_of_another_model():
    locate("photos", *FORMS["pts"])
    before = contents()
    assert locate("photos", *FORMS["pts"], "--resume", "--model", str(RELEASED / "elbp.h5")) == 0
    assert contents()["a.pts"] != before["a.pts"]


def written_names():
    with Path("out/faces.csv").open() as file:
        return {row["image"] for row in csv.DictReader(file)}


@pytest.mark.parametrize("boxes", [[], ["--boxes", "boxes.csv"]])
def test_a_link_to_itself_or_an_impossible_name_spoils_nothing_else(boxes, capsys):
    Path("photos/0.png").symlink_to("0.png")
    Path("boxes.csv").write_text("image,x,y,width,height\nphotos/a.png,22,40,165,165\n")
    assert locate("photos", f"photos/{'x' * 300}.png", *FORMS["csv"], *boxes) == 1
    error = capsys.readouterr().err
    assert "0.png: cannot read" in error
    assert "xx.png: cannot read" in error
    assert written_names() == {"a.png"}


def test_an_overlay_that_cannot_be_written_costs_no_row(capsys):
    long, longest = "l" * 243 + ".png", "n" * 251 + ".png"
    add_photos(long, longest)
    Image.new("L", (4, 66_000)).save("photos/0.png")
    assert locate("photos", *FORMS["csv"], "--overlay", "out") == 1
    error = capsys.readouterr().err
    assert "0.png: cannot write the overlay (a JPEG's side" in error
    assert f"{longest}: cannot write the overlay (File name too long)" in error
    assert written_names() == {"0.png", "a.png", long, longest}
    assert set(contents()) == {"faces.csv", "a.overlay.jpg", "l" * 243 + ".overlay.jpg"}
    assert not list(Path("out").glob("*.part"))


def test_a_pts_name_that_is_too_long_spoils_nothing_else(capsys):
    add_photos("0" * 251 + ".png")
    assert locate("photos", *FORMS["pts"]) == 1
    assert "0.png: cannot write" in capsys.readouterr().err
    assert set(contents()) == {"a.pts", "a.face2.pts"}


def test_an_image_that_exhausts_memory_is_named_and_can_be_resumed(monkeypatch, capsys):
    add_photos("0.png")
    with monkeypatch.context() as patch:
        before_each_image(patch, lambda name: name == "0.png" and bytearray(2**62))
        assert locate("photos", *FORMS["csv"]) == 1
    assert "0.png: cannot search the image (out of memory)" in capsys.readouterr().err
    assert written_names() == {"a.png"}
    assert locate("photos", *FORMS["csv"], "--resume") == 0
    assert written_names() == {"a.png", "0.png"}


@pytest.mark.parametrize("form", ["cvat", "dlib", "tps"])
def test_a_name_that_a_format_cannot_hold_spoils_nothing_else(form, capsys):
    add_photos("0\n.png")
    assert locate("photos", *FORMS[form]) == 1
    assert "cannot hold" in capsys.readouterr().err
    found = read_file(Path("out/faces"), Problems(), suffix=DOCUMENTS[form].suffix)
    assert [Path(one.image).name for one in found if one.points is not None] == ["a.png"] * 2


def test_the_least_sure_images_come_first(monkeypatch, capsys):
    add_photos("b.png", "c.png", "d.png")
    scores = iter([[0.9], [0.95, 0.2], [], [0.5]])
    monkeypatch.setattr(
        Model,
        "locate",
        lambda self, *_, **__: [
            LocatedFace(np.ones((68, 2)), (0, 0, 9, 9), score, None, self.anatomy)
            for score in next(scores)
        ],
    )
    command = [
        "locate",
        "photos",
        "--least-sure-first",
        "--cores",
        "1",
        "--detector",
        "viola-jones",
    ]
    assert main(command) == 0
    listed = [row["image"] for row in csv.DictReader(capsys.readouterr().out.splitlines())]
    assert listed == ["c.png", "b.png", "b.png", "d.png", "a.png"]
    assert main([*command, *FORMS["csv"], "--resume"]) == main([*command, *FORMS["pts"]]) == 2
    assert locate("photos", "--least-sure-first") == 2  # its model gives no scores


def test_a_model_of_whole_images_needs_no_boxes_and_names_its_points(capsys):
    model = load_model(RELEASED / "lbp-square.h5")
    scheme = replace(model.scheme, names=tuple(f"vein{i}" for i in range(model.scheme.size)))
    for start, status in (("given", 2), ("detected", 0)):
        about = {"training": {"start": start}}
        replace(model, scheme=scheme, detector=None, about=about).save("wings.h5")
        assert locate("photos", "--model", "wings.h5", "--point-names") == status
    (row,) = csv.DictReader(capsys.readouterr().out.splitlines())
    assert [float(row[key]) for key in ("x", "y", "width", "height")] == [0, 0, 340, 240]
    expected = model.locate("photos/a.png", [(0, 0, 340, 240)])[0].points[1, 0]
    assert float(row["vein1_x"]) == pytest.approx(expected, abs=1e-3)
    assert locate("photos", "--model", "wings.h5", *FORMS["json"]) == 0
    assert tuple(json.loads(contents()["faces.json"])[0]["faces"][0]["names"]) == scheme.names
