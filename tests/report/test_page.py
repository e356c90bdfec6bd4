import csv
import re
from dataclasses import replace
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from report.made_up import (
    PAPERS,
    SCHEME,
    eyes_only_in_the_dark,
    make_dataset,
    make_run,
    with_faces,
    with_light,
    with_method,
    with_scheme,
)

from asmpipe.evaluation.fits import Fits, write_predictions
from asmpipe.evaluation.results import MethodResult
from asmpipe.io.formats.tables import unguarded
from asmpipe.report.page import write_report
from asmpipe.report.sections.record import fingerprint
from asmpipe.report.style import COLOURS
from asmpipe.shapes.schemes import Contour

pytestmark = pytest.mark.filterwarnings("error")

TWO = {"asm": (6.0, 12.0), "cascade": (4.5, 6.0)}


class Page(HTMLParser):
    def __init__(self, folder):
        super().__init__()
        self.tags, self.sources, self.text = set(), [], ""
        self.feed((folder / "report.html").read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.sources += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def summary_row(folder, method, split, start="given"):
    (row,) = [
        row
        for row in rows(folder / "summary.csv")
        if (row["method"], row["start"], row["split"]) == (method, start, split)
    ]
    return row


def svg_text(path):
    return " ".join(ElementTree.parse(path).getroot().itertext())


def written(run, folder):
    write_report(run, folder)
    page = Page(folder)
    assert not re.search(r"\b(nan|None)\b", page.text)
    return page


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    """Nine methods and two variants, on generated data with a simulated darkened set."""
    folder = tmp_path_factory.mktemp("whole")
    variants = {"asm-svm-plus": (3.0, 6.0), "asm-svm-no-canny": (6.0, 9.0)}
    bases = dict.fromkeys(variants, "asm-svm")
    run = make_run(make_dataset(folder), PAPERS | variants, bases, {"asm": 3}, kind="demo")
    return run, folder, written(run, folder)


def test_the_page_is_self_contained_and_answers_first(whole):
    _, folder, page = whole
    assert all(source.startswith(("data:", "#")) for source in page.sources)
    order = [
        "should I use?cascade",
        "Best, at 95% confidence",
        "darkness cost?",
        "Two images",
        "claims hold",
    ]
    places = [page.text.index(words) for words in order]
    assert places == sorted(places)
    assert "Trained with synthetic shadows: cascade." in page.text
    assert (folder / "summary.txt").read_text().endswith("\nBest model: models/cascade.h5\n")
    figures = {path.stem for path in (folder / "figures").iterdir()}
    assert figures >= {f"marcel_figure_{number}" for number in range(10, 16)}


def test_summary_rows_agree_with_the_fits(whole):
    run, folder, _ = whole
    assert len(rows(folder / "summary.csv")) == 11 * 5
    fits = run.methods["asm"].fits["detected", "test"]
    true = np.array([run.dataset.faces[row].points for row in fits.rows])
    row = summary_row(folder, "asm", "test", "detected")
    assert (row["faces"], row["missed"]) == ("24", "3")
    mean = np.hypot(*(fits.points - true)[3:].T).mean()
    assert float(row["mean_error_px"]) == pytest.approx(mean, abs=1e-5)
    assert float(row["mean_error_px_low"]) < mean < float(row["mean_error_px_high"])
    assert float(row["jesorsky_success"]) == 21 / 24


def test_generated_and_simulated_results_say_so_in_every_file(whole):
    _, folder, page = whole
    for path in [folder / "summary.csv", *folder.glob("tables/*.csv")]:
        assert all("generated" in row["data"] and row["start"] for row in rows(path)), path
    for path in [folder / "summary.txt", *folder.glob("tables/*.tex"), *folder.glob("*/*.svg")]:
        assert re.search("Generated data.*Start: ", path.read_text(encoding="utf-8")), path
    assert "Generated data" in page.text[: page.text.index("Which method")]
    assert summary_row(folder, "asm", "darkened")["data"] == "generated and simulated"
    assert summary_row(folder, "asm", "test")["data"] == "generated"
    assert "simulated" in svg_text(folder / "figures/marcel_figure_14.svg")


def test_our_tables_stand_beside_the_published_ones(whole):
    tables = whole[1] / "tables"
    elbp = rows(tables / "marcel_table_1.csv")[1]
    assert [elbp[key] for key in ("method", "L", "published_L", "published_n_s")] == [
        "elbp",
        "0",
        "3",
        "4",
    ]
    svm = rows(tables / "le_vo_tables.csv")[2]
    assert (svm["method"], svm["published_imm_px"]) == ("asm-svm", "7.176")
    assert float(svm["test_mean_error_px"]) == pytest.approx(4, abs=0.4)


def test_the_ablation_the_safer_cell_and_the_calibration(whole):
    tables = whole[1] / "tables"
    ablation = rows(tables / "variants.csv")[2]
    assert (ablation["method"], ablation["differs_in"]) == ("asm-svm-no-canny", "canny=false")
    without, base = (
        float(summary_row(whole[1], method, "test")["mean_error_px"])
        for method in ("asm-svm-no-canny", "asm-svm")
    )
    assert float(ablation["test_change"]) == pytest.approx(without - base, abs=1e-5)
    assert float(ablation["test_change_low"]) > 0
    chosen = {row["method"]: row["fewer_failures"] for row in rows(tables / "chosen_settings.csv")}
    assert (chosen["asm"], chosen["cascade"]) == ("L=0, n_s=4, with 2.0%", "none")
    for row in rows(tables / "confidence.csv"):
        assert float(row["expected_error_px"]) == pytest.approx(float(row["mean_error_px"]))


def test_detection_lists_the_methods_that_differ_from_the_detector(whole):
    found = rows(whole[1] / "tables/detection.csv")
    assert {row["method"]: row["detected_darkened_found"] for row in found} == {
        "asm": "0.875",
        "start shape": "1.0",
    }


def test_each_method_keeps_its_colour(whole):
    for name in ("overview", "cumulative_error", "marcel_figure_12", "marcel_figure_13"):
        svg = (whole[1] / "figures" / f"{name}.svg").read_text(encoding="utf-8")
        assert all(COLOURS[method] in svg for method in PAPERS)


def test_faces_can_be_turned_off(tmp_path):
    dataset = make_dataset(tmp_path)
    page = written(make_run(dataset, TWO), tmp_path)
    assert len(list(tmp_path.glob("figures/*.png"))) == 3
    assert sum(source.startswith("data:image/jpeg") for source in page.sources) == 3
    assert "Generated" not in page.text
    assert {row["roc_area"] for row in rows(tmp_path / "tables/confidence.csv")} == {"1.0"}
    dataset.faces[0].path.unlink()
    page = written(make_run(dataset, TWO, show_faces=False), tmp_path)
    assert not list(tmp_path.glob("figures/*.png"))
    assert all(source.startswith(("data:image/svg", "data:,", "#")) for source in page.sources)
    assert not any(b"<image" in path.read_bytes() for path in tmp_path.glob("figures/*"))


def test_one_subject_a_method_that_finds_nothing_and_eyes_alone_in_the_dark(tmp_path):
    dataset = make_dataset(tmp_path, subjects=1, shots=3)
    run = make_run(dataset, TWO, missed={"cascade": 3}, start="detected")
    page = written(with_faces(run, eyes_only_in_the_dark), tmp_path)
    assert "should I use?asm" in page.text
    assert "Too few subjects" in page.text
    lost = summary_row(tmp_path, "cascade", "test", "detected")
    assert (lost["missed"], lost["mean_error_px"], lost["jesorsky_success"]) == ("3", "", "0.0")
    dark = summary_row(tmp_path, "asm", "darkened", "detected")
    assert (dark["mean_error_px"], dark["data"]) == ("", "supplied")
    assert float(dark["eye_centre_px"]) == pytest.approx(12, rel=0.3)
    assert "3 missed" in svg_text(tmp_path / "figures/overview.svg")


def test_a_run_in_which_no_face_was_found(tmp_path):
    run = make_run(
        make_dataset(tmp_path), {"asm": (5, 5)}, missed={"asm": 24, "": 24}, start="detected"
    )
    assert "It missed every test face" in written(run, tmp_path).text


def test_a_set_of_eyes_that_only_scores_a_model(tmp_path):
    dataset = make_dataset(tmp_path)
    dataset = replace(dataset, faces=tuple(f for f in dataset.faces if f.split == "test"))
    run = make_run(dataset, {"cascade": (3, 3)}, kind="bioid", start="detected")
    run = replace(
        run, baseline={}, methods={"cascade": replace(run.methods["cascade"], grid=pd.DataFrame())}
    )
    page = written(with_faces(run, lambda f: replace(f, points=np.nan * f.points)), tmp_path)
    assert "its eye error is" in page.text
    row = summary_row(tmp_path, "cascade", "test", "detected")
    assert (row["mean_error_px"], row["jesorsky_success"]) == ("", "1.0")
    assert {row["verdict"] for row in rows(tmp_path / "tables/claims.csv")} == {"not run"}


@pytest.mark.parametrize("ours", [["cascade"], []], ids=["beside ours", "alone"])
def test_an_outside_tools_points_get_the_measures_of_the_method_that_found_them(tmp_path, ours):
    run = make_run(make_dataset(tmp_path), TWO, missed={"cascade": 2})
    sets = {}
    for pair, fits in run.methods["cascade"].fits.items():
        write_predictions(tmp_path / "tool.csv", run.dataset, fits)
        points = pd.read_csv(tmp_path / "tool.csv").loc[:, "x0":].to_numpy().reshape(-1, 8, 2)
        sets[pair] = replace(Fits.missed(fits.rows, 8), points=points)
    written(run, tmp_path)
    expected = summary_row(tmp_path, "cascade", "test", "detected")

    methods = {"tool": MethodResult(sets)} | {name: run.methods[name] for name in ours}
    page = written(replace(run, methods=methods), tmp_path)
    found = summary_row(tmp_path, "tool", "test", "detected")
    for name in ("missed", "relative_error", "relative_error_high", "failed_fits", "median_mse"):
        assert float(found[name]) == pytest.approx(float(expected[name]), abs=0.01)
    assert (found["missed"], found["ms_per_face"]) == ("2", "")
    assert "Variants" not in page.text
    assert (tmp_path / "figures/marcel_figure_15.png").exists() == bool(ours)


def test_folds_and_seeds_beside_an_outside_tool(tmp_path):
    dataset = make_dataset(tmp_path, subjects=6)
    tested = tuple(face for face in dataset.faces if face.split in ("test", "darkened"))
    run = make_run(replace(dataset, faces=tested), TWO, missed={"asm": 1})
    tool = MethodResult({("given", "test"): run.methods["asm"].fits["given", "test"]})
    for name, result in run.methods.items():
        twice = {pair: fits[np.arange(12).repeat(2)] for pair, fits in result.fits.items()}
        run = with_method(run, name, fits=twice, trace=None)
    config, subsets = run.config | {"folds": 3, "seeds": 2}, {"some": range(4)}
    methods = {**run.methods, "tool": tool}
    page = written(replace(run, methods=methods, config=config, subsets=subsets), tmp_path)
    assert "lowest error across the folds" in page.text
    assert "2 training seeds" in page.text
    ours, theirs = (summary_row(tmp_path, name, "test") for name in ("asm", "tool"))
    assert ours == theirs | {"method": "asm"}
    assert (ours["faces"], summary_row(tmp_path, "asm", "test", "detected")["missed"]) == (
        "12",
        "1",
    )


def test_a_changed_method_is_not_shown_as_the_papers(tmp_path):
    run = make_run(make_dataset(tmp_path), {"asm": (5, 9), "elbp": (6, 9), "asm-svm": (4, 8)})
    run = with_method(run, "asm-svm", departures={"svm": False})
    written(with_method(run, "asm", departures={"limit": 1.5}), tmp_path)
    tables = {path.stem: rows(path) for path in tmp_path.glob("tables/*.csv")}
    assert [row["differs_in"] for row in tables["variants"]] == [
        "From the paper: limit=1.5",
        "From the paper: svm=false",
    ]
    assert tables["le_vo_tables"][2]["method"] == "asm-svm (changed)"
    assert [row["L"] for row in tables["marcel_table_1"][:2]] == ["", "0"]
    assert [row["test_iterations"] for row in tables["marcel_table_2"][:2]] == ["", "9.0"]


def test_a_latex_table_has_a_cell_for_each_column_under_its_groups(whole):
    latex = (whole[1] / "tables/marcel_table_1.tex").read_text(encoding="utf-8")
    assert r"\begin{tabular}{lrrrr}" in latex
    assert r"& \multicolumn{2}{c}{This run} & \multicolumn{2}{c}{Published, on XM2VTS} \\" in latex
    assert r"elbp & 0 & 2 & 3 & 4 \\" in latex


def test_a_report_deletes_only_what_a_report_wrote(tmp_path):
    theirs = {"figures/mine.png": "a", "tables/notes/a.txt": "b", "figures/overview.svg": "c"}
    for name, text in theirs.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    dataset = make_dataset(tmp_path)
    written(make_run(dataset, TWO), tmp_path)
    assert (tmp_path / "tables/confidence.csv").exists()
    written(make_run(dataset, {"asm": (5, 9)}), tmp_path)
    assert not (tmp_path / "tables/confidence.csv").exists()
    theirs["earlier/1/figures/overview.svg"] = theirs.pop("figures/overview.svg")
    assert {name: (tmp_path / name).read_text() for name in theirs} == theirs
    assert not (tmp_path / "earlier/2").exists()


def test_hostile_names_on_an_object_with_no_eyes(tmp_path):
    hostile = "=<script>$\\frac{{$&_%#\x01顔 {}.png"
    dataset = make_dataset(tmp_path, name=hostile)
    name = hostile.format("")
    run = make_run(replace(dataset, notes=(name,)), {"asm": (5, 9), name: (4, 8)}, {name: "asm"})
    run = with_faces(replace(run, name=name), lambda face: replace(face, eyes=face.eyes * np.nan))
    parts = (Contour(name, (0, 1, 2, 3)), Contour("rest", (4, 5, 6)))
    page = written(with_scheme(run, replace(SCHEME, contours=parts, eyes=None)), tmp_path)
    assert "script" not in page.tags
    assert "% of shape size" in page.text
    assert "Jesorsky" not in page.text
    assert summary_row(tmp_path, "asm", "test")["jesorsky_success"] == ""
    image = rows(tmp_path / "tables/example_fits.csv")[0]["image"]
    assert image.startswith("'=")
    assert unguarded(image) in {face.image for face in dataset.faces}
    latex = (tmp_path / "tables/example_fits.tex").read_text(encoding="utf-8")
    assert r"=\textless{}script\textgreater{}\$\textbackslash{}frac\{\$\&\_\%\#?顔" in latex
    assert all("<script>$\\frac{$&" in svg_text(path) for path in tmp_path.glob("*/*.svg"))


def with_a_stray_label(run, image):
    moved = 40 * np.eye(8)[:, [6]]
    return with_faces(run, lambda f: replace(f, points=f.points + moved * (f.image == image)))


def test_a_users_report_leads_with_results_and_drops_what_has_nothing_to_say(tmp_path):
    run = make_run(make_dataset(tmp_path), {"asm": (6, 9), "cascade": (2, 4)}, kind="folder")
    run = with_method(with_a_stray_label(run, "60.png"), "cascade", terms=["For <b>study</b>."])
    page = written(run, tmp_path)
    order = ["For <b>study</b>.", "Two images", "Cumulative", "worst test fits", "1 may hold a"]
    places = [page.text.index(words) for words in (*order, "is recommended")]
    assert places == sorted(places)
    assert not re.search("not run|Claims|Published|Marcel's Table|Future work", page.text)
    assert [row["verdict"] for row in rows(tmp_path / "tables/claims.csv")] == ["not run"] * 8
    assert len(rows(tmp_path / "tables/marcel_table_1.csv")) == 5
    assert rows(tmp_path / "tables/test.csv")[0]["test_missed"] == "0"
    assert rows(tmp_path / "tables/worst_fits.csv")[0]["image"] == "60.png"
    assert (tmp_path / "figures/labelling_slips.png").exists()
    assert (tmp_path / "summary.txt").read_text().splitlines()[-2:] == [
        "Terms of cascade: For <b>study</b>.",
        "Best model: models/cascade.h5",
    ]


def test_other_objects_are_not_called_faces_and_their_points_keep_their_names(tmp_path):
    run = make_run(make_dataset(tmp_path), TWO, None, {"asm": 1}, "folder", "detected", False)
    run = with_faces(replace(run, whole_image=True), lambda f: replace(f, eyes=f.eyes * np.nan))
    names = tuple(f"vein {letter}" for letter in "abcdefgh")
    run = with_scheme(run, replace(SCHEME, contours=(), eyes=None, names=names))
    run = with_light(with_a_stray_label(run, "60.png"), {"asm": {}, "cascade": {}})
    texts = [written(run, tmp_path).text.partition("The settings of this run")[0]]
    texts += [(tmp_path / "summary.txt").read_text(), *map(svg_text, tmp_path.glob("*/*.svg"))]
    assert not re.findall(r"(?i).{0,30}\b(?:faces?|eyes?|detected)\b", " ".join(texts))
    assert "Start: the whole image" in texts[1]
    (slip,) = rows(tmp_path / "tables/labelling_slips.csv")
    assert (slip["image"], slip["points"]) == ("60.png", "vein g")
    assert not list(tmp_path.glob("figures/*.png"))
    by_landmark = rows(tmp_path / "tables/landmark_error.csv")
    assert max(by_landmark, key=lambda row: float(row["cascade_px"]))["landmark"] == "vein g"
    assert "vein g" in svg_text(tmp_path / "figures/landmark_error.svg")


def test_future_work_stands_beside_its_bases_and_tuned_models_are_no_variants(tmp_path):
    errors = {"aam": (6, 9), "lbp-aam": (4, 14), "asm-hierarchical": (5, 9), "cascade": (3, 4)}
    bases = {"cascade-tuned": "cascade", "bundled": "cascade"}
    errors |= dict.fromkeys(bases, (2, 3))
    page = written(make_run(make_dataset(tmp_path), errors, bases, show_faces=False), tmp_path)
    (row,) = rows(tmp_path / "tables/future_work.csv")
    assert (row["method"], row["against"]) == ("lbp-aam", "aam")
    assert float(row["test_change"]) == pytest.approx(-2, abs=0.6)
    assert float(row["darkened_change"]) == pytest.approx(5, abs=1.2)
    assert re.search("clearly lower on the test set.*clearly higher on the darkened", page.text)
    assert "Variants" not in page.text
    assert "bundled" not in {row["method"] for row in rows(tmp_path / "tables/best_cells.csv")}
    drawn = (tmp_path / "figures/cumulative_error.svg").read_text(encoding="utf-8")
    assert all(COLOURS[method] in drawn for method in errors)


def test_the_fingerprint_follows_the_data_and_not_its_place(tmp_path):
    dataset = make_dataset(tmp_path)
    first, *others = dataset.faces

    def changed(**changes):
        return fingerprint(replace(dataset, faces=(replace(first, **changes), *others)))

    assert changed(path=tmp_path / "elsewhere.png") == fingerprint(dataset)
    prints = {
        changed(),
        changed(digest="x"),
        changed(split="test"),
        changed(points=first.points + 0.01),
    }
    assert len(prints) == 4
