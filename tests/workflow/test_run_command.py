"""What `asmpipe run` hands to Snakemake. test_install.py runs it to the end."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from workflow.harness import WITH_HOOKS, execute, read_csv

from asmpipe.cli.main import main
from asmpipe.cli.run import results_folder
from asmpipe.io.ledger import Ledger


@pytest.fixture
def folder(data, tmp_path):
    (folder := tmp_path / "my 顔").mkdir()
    for path in data.glob("xm2vts/*_?_[12].*"):
        (folder / path.name).symlink_to(path)
    return folder


def test_flags_override_config_files_and_the_rest_reach_snakemake(folder, tmp_path):
    mine = {"methods": ["elbp"], "results": "theirs", "seed": 1, "shard_size": 12}
    (tmp_path / "mine.yaml").write_text(json.dumps(mine))
    flags = ["--configfile", "mine.yaml", "--config", "seed=2", "--dry-run", "--printshellcmds"]
    flags += ["--methods", "asm", "--results", '007 "x"']
    planned = execute([sys.executable, "-m", "asmpipe", "run", folder, *flags], tmp_path)
    assert {job for job in planned.jobs if job.startswith("train")} == {"train:asm"}
    assert '007 "x"/my-顔/work/asm/grid-1.h5' in planned.terminal
    (settings,) = re.findall(r" train 1 .* (\S+\.json) ", planned.terminal)
    assert json.loads((tmp_path / settings).read_bytes())["seed"] == 2
    assert "half_length" not in planned.terminal


def test_a_second_folder_of_one_name_gets_results_of_its_own(data, tmp_path):
    for parent, pattern in (("A", "*_?_[12].*"), ("B", "*_[123]_[12].*")):
        (folder := tmp_path / parent / "images").mkdir(parents=True)
        for path in data.glob(f"xm2vts/{pattern}"):
            (folder / path.name).symlink_to(path)
        flags = ["--config", "datasets={images: {scheme: xm2vts68}}", "--until", "split"]
        outcome = execute([sys.executable, "-m", "asmpipe", "run", folder, *flags], tmp_path)
        assert re.search(r"^Split .* train, ", outcome.terminal, re.M)
        assert "\n- The darkened set is simulated" in outcome.terminal
        assert "Report: " not in outcome.terminal
    assert "results/images is another folder's" in outcome.terminal
    tables = {path.parent.name: read_csv(path) for path in tmp_path.glob("results/*/splits.csv")}
    lit = {name: sum(row["split"] != "darkened" for row in rows) for name, rows in tables.items()}
    assert lit == {"images": 24, "B-images": 18}


def test_from_is_a_setting_only_when_given(folder, tmp_path, monkeypatch):
    def settings(command, job_script):
        return json.loads(Path(command[command.index("--configfile") + 1]).read_bytes())

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("asmpipe.cli.run.supervise", settings)
    assert "from_model" not in main(["run", str(folder)])
    assert main(["run", str(folder), "--from", "a.h5"])["from_model"] == str(tmp_path / "a.h5")


def test_a_folder_keeps_the_results_that_it_has(tmp_path):
    def run(parent):
        source = tmp_path / "project" / parent / "images"
        chosen = results_folder(tmp_path / "project/results", "images", source)
        Ledger(chosen).begin_run(source, [])
        return chosen.name

    order = ["A", "B", "x/B", "B", "A", "x/B"]
    assert list(map(run, order)) == [
        "images",
        "B-images",
        "B-images-2",
        "B-images",
        "images",
        "B-images-2",
    ]
    (tmp_path / "project/results/images").rename(tmp_path / "archived")
    assert run("B") == "B-images"
    moved = (tmp_path / "project").rename(tmp_path / "moved")
    assert results_folder(moved / "results", "images", moved / "B/images").name == "B-images"


@pytest.mark.parametrize(
    ("send", "number"),
    [(os.kill, signal.SIGTERM), (os.kill, signal.SIGINT), (os.killpg, signal.SIGINT)],
    ids=["SIGTERM", "SIGINT", "Ctrl-C"],
)
def test_a_signal_ends_snakemake_and_its_jobs(folder, tmp_path, send, number):
    hang = {"PYTHONPATH": WITH_HOOKS, "TEST_FAILING_STAGE": "ingest", "TEST_FAULT": "hang"}
    command = [sys.executable, "-m", "asmpipe", "run", folder]
    # In a session of its own, so that a signal to its process group spares pytest.
    run = subprocess.Popen(
        command, cwd=tmp_path, env=os.environ | hang, stderr=subprocess.PIPE, start_new_session=True
    )
    try:
        while not (tmp_path / "fault-happened").exists():
            assert run.poll() is None
            time.sleep(0.1)
        started = psutil.Process(run.pid).children(recursive=True)
        assert any("ingest" in process.cmdline() for process in started)
        send(run.pid, number)
        stopping, stopped = run.communicate(timeout=60)[1].decode().splitlines()
        assert run.returncode == 128 + number
        assert stopping.startswith("asmpipe: stopping")
        assert stopped.startswith("asmpipe: stopped after 0 of ")
        assert [process for process in started if process.is_running()] == []
    finally:
        if run.poll() is None:
            os.killpg(run.pid, signal.SIGKILL)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent"], "absent is not a folder"),
        ([".", "--config", "seed"], "--config: "),
        ([".", "--config", "dataset=imm"], "leave out `dataset`"),
        ([".", "--config", "methods=[&a [*a]]"], "an alias refers"),
        ([".", "--configfile", "twice.yaml"], "seed is given twice"),
        ([".", "--configfile", "list.yaml"], "list.yaml: not a YAML mapping"),
    ],
)
def test_bad_arguments_get_a_message(arguments, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "list.yaml").write_text("[1, 2]")
    (tmp_path / "twice.yaml").write_text("seed: 1\nseed: 2")
    assert main(["run", *arguments]) == 2
    assert message in capsys.readouterr().err
