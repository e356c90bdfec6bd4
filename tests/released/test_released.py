"""Files written by release 0.1.0 keep their meaning. `write_files.py` says how they were made."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
import yaml
from conftest import REPOSITORY
from made_up import ACTIVE_SHAPE_METHODS
from snakemake.utils import update_config

import asmpipe
from asmpipe.cli.main import main
from asmpipe.methods.base import make_method, make_search
from asmpipe.methods.own import ALLOWED
from asmpipe.planning.methods import plan_method
from asmpipe.planning.plan import plan_datasets

FILES = Path(__file__).parent / "files"
METHODS = (*ACTIVE_SHAPE_METHODS, "cascade")


@pytest.mark.parametrize("start", ["given", "detected"])
@pytest.mark.parametrize("method", METHODS)
def test_a_released_model_gives_the_released_points(method, start):
    expected = json.loads((FILES / f"{method}.json").read_bytes())[start]
    model = asmpipe.load_model(FILES / f"{method}.h5")
    if start == "given":
        faces = model.locate(FILES / "picture.png", [face["box"] for face in expected])
    else:
        faces = model.locate(FILES / "picture.png", detector="mct")
    assert len(faces) == len(expected) >= 2
    for face, released in zip(faces, expected, strict=True):
        assert np.linalg.norm(face.points - released["points"], axis=1).max() < 0.05
        assert face.box == pytest.approx(released["box"], abs=0.05)
        assert face.score == pytest.approx(released["score"], abs=0.005)
        assert face.expected_errors == pytest.approx(released["expected_errors"], abs=0.05)


@pytest.mark.parametrize("method", METHODS)
def test_info_describes_a_released_model(method, capsys):
    assert main(["info", str(FILES / f"{method}.h5")]) == 0
    printed = capsys.readouterr().out
    assert method in printed
    assert "13 points" in printed


def test_the_released_config_keeps_its_settings():
    """As with `--configfile`, it is merged over today's defaults."""
    config, released = (
        yaml.safe_load((folder / "config.yaml").read_bytes()) for folder in (REPOSITORY, FILES)
    )
    update_config(config, released | {"methods": list(released["method_settings"])})
    plan = plan_datasets(config, REPOSITORY / "workflow/schemas/config.schema.yaml")["demo"]
    for name, block in released["method_settings"].items():
        assert block.get("train", {}).items() <= plan.methods[name].settings.items()
    assert len(plan.methods["lbp-divided"].searches) == 16


@pytest.mark.parametrize("method", ACTIVE_SHAPE_METHODS)
def test_a_released_model_keeps_its_stopping_rule_when_saved_again(method, tmp_path):
    asmpipe.load_model(FILES / f"{method}.h5").save(tmp_path / "again.h5")
    model = asmpipe.load_model(tmp_path / "again.h5")
    assert make_search(model.method, model.search).rule == "candidates"


def test_a_released_block_of_a_users_own_method_needs_no_new_key(tmp_path, monkeypatch):
    manual = (REPOSITORY / "docs/architecture.md").read_text("utf-8")
    (tmp_path / "released_patch.py").write_text(re.search(r"```python\n(.*?)```", manual, re.S)[1])
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv(ALLOWED, "")
    released = yaml.safe_load((FILES / "config.yaml").read_bytes())["method_settings"]["elbp"]
    plan = plan_method({"mine": released | {"module": "released_patch"}}, "mine")
    assert make_search(make_method(plan.base, plan.settings), plan.searches[0]).rule == "candidates"
