"""One watched run of every rule, method and detector, on several datasets and shards at once."""

import ast
import json
import re
import shlex
import zipfile
from pathlib import Path

import pytest
from workflow.harness import (
    OTHERS,
    PAIR,
    REPOSITORY,
    Project,
    assert_same_points,
    read_csv,
    read_points,
)

from asmpipe.model import load_model

PACKAGE = REPOSITORY / "src/asmpipe"
CODE_CACHES = {"__pycache__", "compiled"}  # made from the sources, which the rules declare


@pytest.fixture(scope="module")
def everything(once, finished):
    model = finished.results / "models/asm.h5"
    scored = {"kind": "folder", "root": "xm2vts", "annotations": "*.pts", "model": str(model)}
    changes = {
        "dataset": ["demo", "scored"],
        "datasets": {"scored": scored | {"root": "lit", "detector": "viola-jones"}},
        "detector_training": {"examples": 1000, "stages": 1, "verifier_tables": 4},
    }

    def fill(folder):
        (lit := folder / "lit").mkdir()
        for path in Path(finished.config["data"]).glob("xm2vts/*_4_[12].*"):
            (lit / path.name).symlink_to(path)
        changes["datasets"]["scored"]["root"] = str(lit)
        targets = "all", "results/demo/detector.h5"
        Project(folder, finished.config).run(*targets, "--cores", "2", watch=True, **changes)

    return Project(once("everything", fill), finished.config)


def declared_sources(project):
    """By each job's named paths, from the params that Snakemake recorded."""
    declared = {}
    for path in (project.folder / ".snakemake/metadata").iterdir():
        record = json.loads(path.read_bytes())
        files = " ".join(
            word for word in shlex.split(record["shellcmd"]) if re.match(r"\w+=", word)
        )
        params = "\n".join(map(ast.literal_eval, record["params"]))
        declared[files] = set(re.findall(r"^[0-9a-f]{12} (.+)$", params, re.M))
    return declared


def test_each_rule_declares_all_that_its_job_uses_of_the_package(everything):
    declared, seen = declared_sources(everything), set()
    for job in everything.watched():
        paths = [p for p in map(Path, job["used"]) if CODE_CACHES.isdisjoint(p.parts[-2:])]
        used = {str(path.relative_to(PACKAGE)) for path in paths if path.is_relative_to(PACKAGE)}
        used |= {path.name for path in paths if path.is_relative_to(REPOSITORY / "workflow")}
        assert f"{job['stage']}.py" in used
        assert used - declared[job["files"]] == set(), job["stage"]
        seen |= used
    rules = "".join(path.read_text() for path in REPOSITORY.glob("workflow/rules/*.smk"))
    assert set(re.findall(r"^rule (\w+):", rules, re.M)) == {
        j["stage"] for j in everything.watched()
    }
    assert {"bundled/detector.h5", "report/templates/report.css", "detect/viola_jones.py"} <= seen
    assert {f"methods/{name.replace('-', '_')}.py" for name in PAIR + OTHERS} <= seen


def test_each_dataset_of_one_call_has_its_own_report(everything):
    for dataset, methods in (("demo", PAIR + OTHERS), ("scored", ["asm"])):
        folder = everything.folder / "results" / dataset
        assert {row["method"] for row in read_csv(folder / "summary.csv")} == set(methods)
        assert (folder / "report.html").stat().st_size


def test_no_file_to_be_shared_names_an_absolute_path(everything):
    results = everything.folder / "results/scored"
    shared = [p for pattern in ("*.*", "tables/*", "figures/*") for p in results.glob(pattern)]
    assert {"run.json", "report.html"} <= {path.name for path in shared}
    here = str(everything.folder.parent).encode()
    assert [path for path in shared if path.is_file() and here in path.read_bytes()] == []
    entry = json.loads((results / "run.json").read_bytes())["config"]["dataset"]
    assert (entry["root"], entry["model"]) == ("lit", "asm.h5")


def test_the_demo_gives_the_same_points_as_its_files_do(everything, finished):
    assert_same_points(everything.folder / "results/demo", finished.results)


@pytest.mark.parametrize("method", PAIR + OTHERS)
def test_a_model_gives_the_points_that_the_workflow_reported(everything, data, method):
    results = everything.folder / "results/demo"
    model, table = load_model(results / f"models/{method}.h5"), f"predictions/{method}/test.csv"
    for image, points in list(read_points(results / table).items())[:3]:
        faces = model.locate(data / "xm2vts" / image, min_face=100)
        assert list(faces[0].points.ravel()) == pytest.approx(points, abs=0.01)


def test_cores_and_shards_do_not_change_the_points(everything, fresh):
    methods = ["lbp-divided", "cascade"]
    targets = [f"results/demo/models/{method}.h5" for method in methods]
    fresh.run(*targets, "--cores", "3", dataset="demo", methods=methods, shard_size=18)
    assert (fresh.folder / "results/demo/cache/lbp/1.h5").exists()
    assert_same_points(*(each.folder / "results/demo" for each in (fresh, everything)), methods)
    table = "results/demo/grid/lbp-divided.csv"
    assert read_csv(fresh.folder / table) == read_csv(everything.folder / table)


def test_snakemakes_own_report_holds_ours(project):
    project.run("--report", "snakemake.zip")
    with zipfile.ZipFile(project.folder / "snakemake.zip") as archive:
        packed = {archive.read(name) for name in archive.namelist()}
    assert (project.results / "summary.csv").read_bytes() in packed
