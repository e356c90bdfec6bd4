"""Files written by release 0.1.0 keep their meaning. `write_files.py` says how they were made."""

import json
from pathlib import Path

import numpy as np
import pytest
import yaml
from conftest import REPOSITORY
from made_up import ACTIVE_SHAPE_METHODS
from snakemake.utils import update_config

import asmpipe
from asmpipe.cli.main import main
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
