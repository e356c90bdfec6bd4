import csv
import io
import json
import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from conftest import REPOSITORY
from made_up import face, mean_error, model
from PIL import Image
from tqdm import tqdm

from asmpipe.cli.main import main
from asmpipe.io.formats.pts import read_pts


@pytest.fixture
def locate(tmp_path, monkeypatch):
    """Runs the command beside `photos`: one face, two faces, a wall, and a file of notes."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "photos" / "Ünter").mkdir(parents=True)
    Image.fromarray(face(20)[0]).save("photos/=one 顔.PNG", compress_level=0)
    Image.fromarray(np.hstack([face(21)[0], face(22)[0]])).save("photos/Ünter/two.bmp")
    Image.new("RGB", (200, 200), "grey").save("photos/wall.jpg")
    (tmp_path / "photos" / "notes.txt").write_text("not an image")
    model("lbp-divided").save("model.h5")
    return lambda *more: main(["locate", "--model", "model.h5", "--min-face", "180", *more])


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def points(row):
    return np.array([[row[f"x{i}"], row[f"y{i}"]] for i in range(68)], float)


def test_csv_has_a_row_a_face_and_one_for_an_image_with_none(locate, capsys):
    assert locate("photos") == 0
    table = rows(capsys.readouterr().out)
    assert [r["image"] for r in table] == ["'=one 顔.PNG", "wall.jpg", *["Ünter/two.bmp"] * 2]
    assert mean_error(points(table[0]), face(20)[1]) < 6
    assert table[1]["x0"] == table[1]["y67"] == ""


@pytest.mark.parametrize("terminal", [False, True])
def test_a_bar_is_drawn_on_a_terminal_alone(locate, capsys, monkeypatch, terminal):
    monkeypatch.setattr("asmpipe.cli.locate.tqdm", lambda *a, **k: tqdm(*a, **k | {"delay": 0}))
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    assert locate("photos", "-o", "faces.csv") == 0
    assert ("3/3" in capsys.readouterr().err) == terminal


def test_every_format_holds_the_points_of_the_python_call(locate, tmp_path):
    for output in (["-o", "f.csv"], ["-o", "f.JSON"], ["-o", "out", "--format", "pts"]):
        assert locate("photos", *output) == 0
    expected = [f.points for f in model("lbp-divided").locate("photos/Ünter/two.bmp", min_face=180)]
    as_json = json.loads((tmp_path / "f.JSON").read_bytes())
    assert as_json[1] == {"image": "wall.jpg", "faces": []}
    for found in (
        [points(row) for row in rows((tmp_path / "f.csv").read_text("utf-8"))[2:]],
        [one["points"] for one in as_json[2]["faces"]],
        [read_pts(tmp_path / "out/Ünter" / name) for name in ("two.pts", "two.face2.pts")],
    ):
        np.testing.assert_allclose(found, expected, atol=1e-3)


def test_max_faces_keeps_the_large_face_and_min_score_the_sure_one(tmp_path, capsys):
    files = REPOSITORY / "tests/released/files"

    def found(*options):
        model = ["--model", str(files / "cascade.h5")]
        assert main(["locate", str(files / "picture.png"), *model, *options]) == 0
        return rows(capsys.readouterr().out)

    _, large = sorted(found(), key=lambda row: float(row["width"]))
    assert found("--max-faces", "1") == [large]
    boxes = [f"{files / 'picture.png'},{box}\n" for box in ("240,160,70,70", "6,33,180,180")]
    (tmp_path / "b.csv").write_text("".join(["image,x,y,width,height\n", *boxes]))
    _wall, sure = found("--boxes", str(tmp_path / "b.csv"))
    assert found("--boxes", str(tmp_path / "b.csv"), "--min-score", "0.9") == [sure]


def test_one_runs_csv_gives_the_next_its_boxes(locate, tmp_path):
    locate("photos", "-o", "photos/first.csv")
    assert locate("photos", "--boxes", "photos/first.csv", "-o", "second.csv", "--cores", "1") == 0
    assert (tmp_path / "second.csv").read_bytes() == (tmp_path / "photos/first.csv").read_bytes()


def test_an_unreadable_file_is_named_and_the_rest_are_written(locate, tmp_path, capsys):
    (tmp_path / "photos/broken.jpg").write_bytes(b"\xff\xd8 no more")
    assert locate("photos", "photos/absent.png", "-o", "f.csv") == 1
    error = capsys.readouterr().err
    assert "broken.jpg: cannot read" in error
    assert "absent.png: cannot read" in error
    assert len(rows((tmp_path / "f.csv").read_text("utf-8"))) == 4


def test_overlays_replace_no_photo_and_are_not_read_back(locate, tmp_path, capsys):
    Image.fromarray(face(23)[0]).save("photos/wall.png", compress_level=0)
    before = (tmp_path / "photos/wall.jpg").read_bytes()
    for _ in range(2):
        assert locate("photos", "--overlay", "photos") == 0
        assert len(rows(capsys.readouterr().out)) == 5
    assert (tmp_path / "photos/wall.jpg").read_bytes() == before
    drawn = np.asarray(Image.open("photos/wall.png.overlay.jpg")).astype(int)
    y, x = np.nonzero(np.ptp(drawn, axis=2) > 80)
    true = face(23)[1]
    np.testing.assert_allclose([x.min(), y.max()], [true[:, 0].min(), true[:, 1].max()], atol=20)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-o", "f.xlsx"], "name a .csv or .json"),
        (["-o", "photos"], "is a folder"),
        (["--format", "pts"], "needs --output"),
        (["--format", "csv", "-o", "photos/wall.jpg"], "would replace"),
        (["--boxes", "b.csv", "-o", "b.csv"], "would replace"),
        (["--boxes", "b.csv"], "names none of the images"),
        (["--format", "csv", "-o", "model.h5", "--overwrite"], "would replace"),
        (["--overlay", "b.csv"], "needs a folder"),
        (["--min-score", "50"], "from 0 to 1"),
        (["--min-score", "nan"], "from 0 to 1"),
        (["--min-score", "0.5"], "gives no scores"),
        (["--resume"], "needs --output"),
        (["--detector", "hog"], "unknown detector"),
        (["--model", "photos/notes.txt"], "not an asmpipe model"),
    ],
)
def test_a_mistake_stops_the_command_before_any_work(locate, tmp_path, capsys, arguments, message):
    (tmp_path / "b.csv").write_text("image,x,y,width,height\nwall.jpg,0,0,90,90\n")
    assert locate("photos", *arguments) == 2
    printed = capsys.readouterr()
    assert message in printed.err
    assert not printed.out


@pytest.mark.usefixtures("locate")
def test_info_says_that_a_demo_model_is_of_generated_faces(capsys):
    assert main(["info", "model.h5"]) == 0
    printed = capsys.readouterr().out
    for fact in ("lbp-divided", "xm2vts68, 68 points", "generated faces", "24 faces", "n_s=3"):
        assert fact in printed
    assert "Split:      not recorded" in printed


def test_info_says_how_the_split_was_made(tmp_path, capsys):
    training = {**model("lbp-divided").about["training"], "split": "By subfolder, in 12 groups."}
    replace(model("lbp-divided"), about={"training": training}).save(tmp_path / "model.h5")
    assert main(["info", str(tmp_path / "model.h5")]) == 0
    assert "Split:      By subfolder, in 12 groups." in capsys.readouterr().out


@pytest.mark.usefixtures("locate")
def test_locating_imports_no_training_library():
    script = (
        "import sys; from asmpipe.cli.main import main; main(['locate', 'photos/wall.jpg']);"
        "print({'sklearn', 'pandas', 'matplotlib', 'snakemake'} & set(sys.modules))"
    )
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.stdout.splitlines()[-2:] == ["wall.jpg" + "," * 141, "set()"]


def test_a_folder_that_cannot_be_listed_is_named_and_the_rest_are_written(
    locate, monkeypatch, capsys
):
    def scandir(folder, scan=os.scandir):
        if str(folder).endswith("Ünter"):
            raise PermissionError(13, "Permission denied")
        return scan(folder)

    monkeypatch.setattr(os, "scandir", scandir)
    assert locate("photos") == 1
    printed = capsys.readouterr()
    assert "Ünter: cannot read" in printed.err
    assert len(rows(printed.out)) == 2


def test_other_files_are_counted(locate, tmp_path, capsys):
    for name in ("a.CR2", "b.cr2", "README", ".hidden"):
        (tmp_path / "photos/Ünter" / name).touch()
    assert locate("photos") == 0
    assert "passed over 4 other files (2 .cr2, 1 .txt, 1 with no" in capsys.readouterr().err
    (tmp_path / "photos/Ünter/two.bmp").unlink()
    assert locate("photos/Ünter") == 2
    assert "no images in photos/Ünter, only 3 other files (2 .cr2" in capsys.readouterr().err
