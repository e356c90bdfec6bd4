"""Killed jobs, full disks, rival runs and changing data."""

import fcntl
import os
import re
import shutil
import signal

import pytest
from workflow.harness import assert_same_points, read_csv

from asmpipe.datasets.faces import Dataset
from asmpipe.stages.kept import KEPT

MODEL = "results/xm2vts/models/asm.h5"
SPLITS = "results/xm2vts/splits.csv"


@pytest.mark.parametrize(
    ("stage", "fault", "output", "cause"),
    [
        ("train", "kill job", "work/asm/trained.h5", "asmpipe: the job was killed"),
        ("tune", "kill group", "work/asm/cells.json", None),
        ("cache", "full disk", "cache/pyramid/0.h5", "asmpipe cache: [Errno 27]"),
        ("publish", "full disk", "models/asm.h5", "asmpipe publish: [Errno 27]"),
    ],
)
def test_a_fault_leaves_no_output_and_the_next_run_finishes(
    project, finished, stage, fault, output, cause
):
    # The old model is still there after the fault, and must not pass for the edited source's.
    project.edit(f"scripts/{stage}.py")
    failed = project.run(MODEL, fault=(stage, fault), succeeds=False)
    if cause:
        assert any(line.startswith(cause) for line in failed.terminal.splitlines())
        assert re.search(rf"failed\. Log: results/xm2vts/logs/\S*{stage}", failed.terminal)
        assert len(failed.terminal.splitlines()) < 10
    else:
        assert failed.status == -signal.SIGKILL
    assert not (project.results / output).exists()
    assert bool(list(project.results.rglob("*.part"))) == fault.startswith("kill")

    assert "publish:asm" in project.run(MODEL).jobs
    assert not list(project.results.rglob("*.part"))
    assert_same_points(project.results, finished.results, ["asm"])


def test_a_job_that_failed_at_the_end_of_a_partial_run_is_not_forgotten(project):
    project.edit("stages/train.py")
    project.run("--until", "train", fault=("train", "kill job"), methods=["asm"], succeeds=False)
    assert {"train:asm", "publish:asm"} <= project.pending()


def test_a_second_run_stays_out_of_a_folder_that_is_in_use(project):
    with (project.results / "work/lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        refused = project.run("--forceall", succeeds=False)
    assert "another run is writing to results/xm2vts" in refused.terminal
    assert refused.jobs == set()


def test_results_keeps_two_configs_apart(project):
    changes = {"results": "other runs/II", "datasets": {"xm2vts": {"configuration": "II"}}}
    project.run("other runs/II/xm2vts/splits.csv", **changes)
    theirs = read_csv(project.folder / "other runs/II/xm2vts/splits.csv")
    assert theirs != read_csv(project.folder / SPLITS)
    assert project.pending() == set()


@pytest.fixture
def files(project, data):
    """The project's own copy of the faces."""
    project.config = project.config | {"data": "data", "methods": ["asm"]}
    return shutil.copytree(data, project.folder / "data") / "xm2vts"


def overwrite(path, content):
    """As `cp -p` would, so that the file looks no newer."""
    before = path.stat()
    path.write_bytes(content)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def test_every_change_of_the_data_reaches_the_report(project, files, tmp_path_factory):
    def faces():
        assert project.run(SPLITS).jobs == {"ingest", "split"}
        return {face.image: face for face in Dataset.load(project.results / "work/faces.h5").faces}

    image, markup, aside = (
        files / "003_1_2.ppm",
        files / "003_1_2.pts",
        tmp_path_factory.mktemp("x"),
    )
    original = faces()[image.name]

    overwrite(image, image.read_bytes()[:-3000] + bytes(3000))
    assert faces()[image.name].digest != original.digest

    overwrite(markup, (files / "003_2_1.pts").read_bytes())
    assert (faces()[image.name].points != original.points).any()

    for path in (image, markup):
        shutil.move(path, aside)
    assert image.name not in faces()

    shutil.copytree(aside, files, dirs_exist_ok=True)
    assert image.name in faces()

    # XM2VTS's markup lacks a few files, so this gap alone is allowed.
    (files / "003_4_2.pts").unlink()
    assert {"train:asm", "report"} <= project.run().jobs
    # The face that is gone was a test face, so the weights of the first run still hold.
    assert "Kept the weights" in (project.results / "logs/asm/train.log").read_text()
    for path in files.iterdir():
        path.touch()
    assert project.pending() == set()
    tested = [row["image"] for row in read_csv(project.results / "predictions/asm/test.csv")]
    assert "003_4_1.ppm" in tested
    assert "003_4_2.ppm" not in tested
    assert "Skipped 1 image" in (project.results / "report.html").read_text(encoding="utf-8")


def test_a_forced_job_trains_anew(project):
    target, kept = project.results / "work/asm/trained.h5", project.results / "work/asm" / KEPT
    before = kept.stat().st_mtime_ns
    project.run(target.relative_to(project.folder), "--force")
    assert kept.stat().st_mtime_ns != before


def test_other_gaps_stop_the_run_before_training_and_are_on_the_terminal(project, files):
    (files / "003_1_1.ppm").unlink()
    (files / "003_2_1.ppm").write_bytes(b"not an image")
    failed = project.run(succeeds=False)
    assert failed.jobs == {"ingest"}
    for text in (failed.terminal, (project.results / "logs/ingest.log").read_text()):
        assert "003_1_1" in text
        assert "003_2_1.ppm" in text
        assert "Traceback" not in text
