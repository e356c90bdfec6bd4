"""What `asmpipe run` hands to Snakemake. test_install.py runs it to the end."""

import json
import sys

import pytest
from workflow.harness import execute

from asmpipe.cli.main import main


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
    assert '"seed": 2' in planned.terminal


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent"], "absent is not a folder"),
        ([".", "--config", "seed"], "--config: "),
        ([".", "--config", "dataset=imm"], "leave out `dataset`"),
        ([".", "--configfile", "list.yaml"], "list.yaml: not a YAML mapping"),
    ],
)
def test_bad_arguments_get_a_message(arguments, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "list.yaml").write_text("[1, 2]")
    assert main(["run", *arguments]) == 2
    assert message in capsys.readouterr().err
