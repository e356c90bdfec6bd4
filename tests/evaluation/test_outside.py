"""Outside tools' predictions, scored alone and beside a run's methods."""

import csv
import math
from dataclasses import replace

import numpy as np
import pytest
from data import sketches
from report.made_up import make_dataset, make_run

from asmpipe.cli.main import main
from asmpipe.errors import InputError
from asmpipe.evaluation.darkened_images import darkened_name, replace_darkened_images
from asmpipe.evaluation.outside import MOST_FOR_SCHEME, scheme_sample
from asmpipe.evaluation.relight import face_image
from asmpipe.evaluation.summary import Summary
from asmpipe.io.images import read_grey
from asmpipe.io.ledger import Ledger
from asmpipe.report.page import write_report
from asmpipe.shapes.correspondence import shared_points
from asmpipe.shapes.schemes import IBUG68, WFLW98
from asmpipe.stages.score import beside_ours, scoring_run

NAMES = [f"{name}.png" for name in ("ann", "bo", "cy", "di", "ed", "flo", "gus", "hal")]
CONFIG = {"seed": 0, "report": {"show_faces": True, "bootstrap": 100}}


def faces(shape=None, names=NAMES):
    shape = sketches.ibug68() if shape is None else shape
    return [(name, 100 * shape + 200 + 7 * place) for place, name in enumerate(names)]


def written(path, rows):
    path.write_text(sketches.csv_text(rows))
    return path


def read(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def scored(folder, truth, predicted):
    tools = {"tool": written(folder / "tool.csv", predicted)}
    run = scoring_run("truth", written(folder / "truth.csv", truth), tools, {}, CONFIG)
    return Summary(run).get("tool", "test"), " ".join(run.dataset.notes)


def test_the_command_compares_tools_and_spares_a_runs_folder(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    sketches.write_faces(tmp_path / "faces", NAMES, sketches.ibug68())
    Ledger(tmp_path / "results/faces").begin_run(tmp_path / "faces", [])
    truth = [(name, sketches.placed(sketches.ibug68(), name)) for name in NAMES]
    written(
        tmp_path / "near.csv",
        [(f"x/{name}", points + np.array([0.3, 0])) for name, points in truth],
    )
    (tmp_path / "far.xml").write_text(
        sketches.xml_text([(n, p + np.array([0, 1])) for n, p in truth[2:]])
    )
    assert main(["score", "faces", "far.xml", "near.csv"]) == 0
    assert "Best tool: near" in capsys.readouterr().out

    folder = tmp_path / "results/faces-scores"
    far, near = read(folder / "summary.csv")
    expected = np.mean([100 / math.dist(points[36], points[45]) for _, points in truth[2:]])
    assert float(far["nme_outer"]) == pytest.approx(expected, abs=1e-3)
    assert (far["missed"], far["failure_outer"], near["missed"]) == ("2", "0.25", "0")
    assert [row["standing"] for row in read(folder / "tables/ranking.csv")][1] == "worse"
    assert (folder / "figures/example_fits.png").exists()


def test_faces_of_one_image_are_matched_by_place(tmp_path):
    row = [("group.png", 100 * sketches.ibug68() + (200 + 220 * n, 300)) for n in range(4)]
    predicted = [(name, points + np.array([n, 0])) for n, (name, points) in enumerate(row[:3], 3)]
    stray, repeat = ("group.png", row[3][1] + (0, 900)), ("group.png", row[0][1] + (20, 0))
    measures, notes = scored(tmp_path, row, [stray, repeat, *predicted[::-1]])
    np.testing.assert_allclose(measures.per_face["mean_error_px"], [3, 4, 5, np.inf])
    assert "Left out 2 predictions" in notes


def test_crowds_with_hidden_points_are_matched_whatever_their_order(tmp_path):
    random, shape = np.random.default_rng(0), 100 * sketches.ibug68() + 200
    truth = [(f"{n % 40}.png", shape + np.array([220 * (n // 40), n % 40])) for n in range(200)]
    predicted = [(name, points + np.array([n / 100, 0])) for n, (name, points) in enumerate(truth)]
    for _, points in truth[::3]:
        points[:20] = np.nan
    test, _ = scored(tmp_path, truth, [predicted[n] for n in random.permutation(200)])
    assert sorted(test.per_face["mean_error_px"]) == pytest.approx(np.arange(200) / 100, abs=2e-3)


def test_the_sample_that_tells_the_scheme_has_a_rarely_seen_point():
    shapes = np.ones((20 * MOST_FOR_SCHEME, 3, 2))
    shapes[:-1, 2] = np.nan
    sample = scheme_sample(shapes)
    assert len(sample) <= MOST_FOR_SCHEME + 3
    assert not np.isnan(sample).all(axis=0).any()


def test_a_prediction_that_lacks_a_point_is_a_miss(tmp_path):
    predicted = faces()
    predicted[0][1][5] = np.nan
    assert scored(tmp_path, faces(), predicted)[0].found.tolist() == [False] + [True] * 7


def test_images_of_one_name_are_told_apart_by_their_folders_or_refused(tmp_path):
    truth = faces(names=["a/1.png", "b/1.png"])
    measures, _ = scored(tmp_path, truth, [("far/away/B/1.jpg", truth[1][1])])
    np.testing.assert_allclose(measures.per_face["mean_error_px"], [np.inf, 0])
    with pytest.raises(InputError, match="fits both"):
        scored(tmp_path, truth, [("1.png", truth[1][1])])
    with pytest.raises(InputError, match="names none of the test images"):
        scored(tmp_path, truth, [("2.png", truth[1][1])])


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda points: points, None),
        (lambda points: points + np.array([0, 3]), None),
        (lambda points: points + 1, "shifted by a pixel, +"),
        (lambda points: points - 1, "shifted by a pixel, -"),
        (lambda points: points[list(IBUG68.mirror)], "mirrored"),
        (lambda points: np.roll(points, 9, axis=0), "another scheme"),
    ],
)
def test_another_convention_is_named(tmp_path, change, words):
    random = np.random.default_rng(0)
    predicted = [(name, change(p) + random.normal(0, 1.5, p.shape)) for name, p in faces()]
    notes = scored(tmp_path, faces(), predicted)[1]
    assert words in notes if words else " look " not in notes


@pytest.mark.parametrize(("name", "size"), [("xm2vts68", 18), ("imm58", 9), ("wflw98", 52)])
def test_known_schemes_are_compared_on_the_points_that_they_share(tmp_path, name, size):
    """The sketches draw each scheme on one face, so shared points lie together."""
    measures, notes = scored(tmp_path, faces(getattr(sketches, name)()), faces())
    assert f"the {size} points shared by {name} and ibug68" in notes
    assert measures.point_errors.max() < (5 if name == "wflw98" else 1)  # its lids have more points


def test_wflw_shares_points_that_mirror_as_ibugs_do():
    scheme, (points, _) = shared_points(["wflw98", "ibug68"])
    assert [WFLW98.mirror[point] for point in points] == [points[i] for i in scheme.mirror]


def test_unknown_points_of_another_count_are_refused(tmp_path):
    with pytest.raises(InputError, match="tool has 20 points, and the annotations 68"):
        scored(tmp_path, faces(), faces(sketches.ibug68()[:20]))


@pytest.fixture
def run(tmp_path):
    dataset = make_dataset(tmp_path, subjects=6, shots=1)
    for face in dataset.faces:
        (tmp_path / face.image).symlink_to(face.path)
    apart = tuple(replace(face, path=tmp_path / face.image) for face in dataset.faces)
    return make_run(replace(dataset, faces=apart), {"cascade": (4, 6)}, start="detected")


def test_tools_stand_beside_a_runs_methods_with_or_without_the_dark(run, tmp_path):
    lit = [
        (f.image, f.points + np.array([2, 0])) for f in run.dataset.faces if f.split != "darkened"
    ]
    dark = [(darkened_name(f), f.points + np.array([0, 3])) for f in run.dataset.faces[-6:]]
    tools = {
        "lit": written(tmp_path / "a.csv", lit),
        "both": written(tmp_path / "b.csv", lit + dark),
    }
    write_report(beside_ours(run, tools), tmp_path / "out")
    rows = read(tmp_path / "out/summary.csv")[3:]
    errors = {(row["method"], row["split"]): float(row["mean_error_px"]) for row in rows}
    assert errors == {("lit", "test"): 2, ("both", "test"): 2, ("both", "darkened"): 3}
    assert "Best model: models/cascade.h5" in (tmp_path / "out/summary.txt").read_text()
    assert "Beaten on the test set" in (tmp_path / "out/report.html").read_text("utf-8")


def test_the_written_dark_is_the_one_that_methods_meet(run, tmp_path):
    (folder := tmp_path / "out/darkened").mkdir(parents=True)
    (folder / "mine.png").touch()
    replace_darkened_images(run.dataset, folder.parent, wanted=True)
    for row, face in zip(read(folder / "boxes.csv"), run.dataset.faces[-6:], strict=True):
        np.testing.assert_array_equal(read_grey(folder / row["image"]), face_image(face))
    replace_darkened_images(run.dataset, folder.parent, wanted=False)
    assert [path.name for path in folder.iterdir()] == ["mine.png"]
