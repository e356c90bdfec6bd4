"""An edit reruns what depends on it, and nothing else."""

import os
import shutil

import pytest
from workflow.harness import PAIR, Project, assert_same_points, read_csv


def stages(method, first="train"):
    order = ["train", "grid", "tune", "evaluate", "publish"]
    return {f"{stage}:{method}" for stage in order[order.index(first) :]} | {"report"}


def both(first):
    return stages(PAIR[0], first) | stages(PAIR[1], first)


CACHES = {"cache:pyramid", "cache:lbp"}
AFTER_SPLIT = {"detect", "calibrate_boxes", "start", "baseline"} | CACHES | both("train")


def test_touching_every_file_of_the_workflow_reruns_nothing(project):
    for pattern in ("src/**/*", "workflow/**/*", "envs/*", "Snakefile", "config.yaml"):
        for path in project.folder.glob(pattern):
            path.touch()
    assert "Nothing to be done" in project.run().terminal


def test_editing_a_method_reruns_it_and_the_report(project, finished):
    before = {path: path.stat().st_mtime_ns for path in project.results.rglob("*.h5")}
    project.edit("methods/lbp_divided.py")
    assert project.run().jobs == stages("lbp-divided")
    rewritten = {path for path, time in before.items() if path.stat().st_mtime_ns != time}
    assert rewritten == {path for path in before if "lbp-divided" in path.parts[-2] + path.stem}
    assert_same_points(project.results, finished.results)
    assert project.pending() == set()


@pytest.mark.parametrize(
    ("name", "jobs"),
    [
        ("methods/asm.py", stages("asm")),
        ("methods/elbp.py", set()),
        ("methods/active/search.py", both("train")),
        ("features/lbp.py", {"cache:lbp"} | stages("lbp-divided")),
        ("scripts/evaluate.py", both("evaluate")),
        ("evaluation/grid.py", both("tune")),
        ("report/templates/report.css", {"report"}),
        ("bundled/cascade.h5", set()),
        ("bundled/detector.h5", AFTER_SPLIT),
    ],
)
def test_editing_a_file_reruns_what_depends_on_it(project, name, jobs):
    project.edit(name)
    assert project.pending() == jobs


def test_a_source_that_is_older_than_the_results_still_counts(project):
    project.edit("methods/asm.py")
    os.utime(project.folder / "src/asmpipe/methods/asm.py", (0, 0))
    assert project.pending() == stages("asm")


def test_widening_the_grid_does_not_retrain(project):
    outcome = project.run(method_settings={"asm": {"search": {"L": [0, 1]}}})
    assert outcome.jobs == stages("asm", "grid")
    assert len(read_csv(project.results / "grid/asm.csv")) == 4


@pytest.mark.parametrize(
    ("changes", "jobs"),
    [
        ({"method_settings": {"asm": {"train": {"ridge": 0.02}}}}, stages("asm")),
        ({"method_settings": {"elbp": {"train": {"variance": 0.9}}}}, set()),
        ({"methods": ["asm"]}, {"report"}),
        ({"report": {"show_faces": False}}, {"report"}),
        ({"detector": "viola-jones"}, AFTER_SPLIT),
    ],
)
def test_a_setting_reruns_what_depends_on_it(project, changes, jobs):
    assert project.pending(**changes) == jobs


def test_a_deleted_model_is_written_again(project):
    (project.results / "models/asm.h5").unlink()
    assert project.pending() == stages("asm", "publish")


def test_results_that_snakemake_has_no_record_of_are_not_trusted(project):
    shutil.rmtree(project.folder / ".snakemake")
    assert project.pending() == {"ingest", "split"} | AFTER_SPLIT


def test_results_that_another_directory_has_written_to_are_not_trusted(fresh, tmp_path_factory):
    other = Project(tmp_path_factory.mktemp("other"), fresh.config)
    target, results = fresh.results / "splits.csv", str(fresh.results.parent)
    fresh.run(target, results=results)
    ours = read_csv(target)
    other.run(target, results=results, datasets={"xm2vts": {"configuration": "II"}})
    assert read_csv(target) != ours
    fresh.run(target, results=results)
    assert read_csv(target) == ours


def test_outside_predictions_rerun_the_report_alone(project):
    tool = shutil.copy(project.results / "predictions/asm/test.csv", project.folder / "tool.csv")
    changes = {"predictions": "tool.csv", "report": {"darkened_images": True}}
    assert project.run(**changes).jobs == {"report"}
    rows = [row for row in read_csv(project.results / "summary.csv") if row["split"] == "test"]
    errors = {row["method"]: float(row["nme_outer"]) for row in rows}
    assert errors["tool"] == pytest.approx(errors["asm"], abs=0.01)
    assert list(project.results.glob("darkened/*.png"))
    assert str(project.folder) not in (project.results / "run.json").read_text()
    tool.write_text(tool.read_text() + "\n")
    assert project.pending(**changes) == {"report"}


def test_turning_faces_off_removes_those_of_the_earlier_report(project):
    assert list(project.results.glob("figures/*.png"))
    assert project.run(report={"show_faces": False}).jobs == {"report"}
    assert not list(project.results.glob("figures/*.png"))
