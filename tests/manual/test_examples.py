"""The manual's examples are run as they are written."""

import re
import shlex
import shutil
import sys
from itertools import product
from types import ModuleType

import pytest
import yaml
from conftest import REPOSITORY
from made_up import face, mean_error, train
from PIL import Image
from skimage.data import astronaut
from snakemake.utils import update_config

from asmpipe.cli import main as cli
from asmpipe.model import BUNDLED_MODEL
from asmpipe.planning.methods import plan_method
from asmpipe.planning.plan import plan_datasets

PAGES = sorted([*REPOSITORY.glob("*.md"), *REPOSITORY.glob("docs/*.md")])


def blocks(page, language):
    text = (REPOSITORY / page).read_text("utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def commands(*names):
    lines = [line for page in PAGES for block in blocks(page, "sh") for line in block.splitlines()]
    words = [shlex.split(line, comments=True) for line in lines]
    return [each[1:] for each in words if each[:1] == ["asmpipe"] and each[1] in names]


@pytest.fixture
def _readers_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for run, method in product(("my-faces", "wings"), ("cascade", "cascade-tuned")):
        model = tmp_path / f"results/{run}/models/{method}.h5"
        model.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(BUNDLED_MODEL, model)
    for folder in (".", "photos", "more_wings"):
        (tmp_path / folder).mkdir(exist_ok=True)
        Image.fromarray(astronaut()).save(f"{folder}/photo.jpg")
    (tmp_path / "boxes.csv").write_text("image,x,y,width,height\nphotos/photo.jpg,177,66,95,95\n")


@pytest.mark.usefixtures("_readers_folder")
@pytest.mark.parametrize("arguments", commands("locate", "info"), ids=" ".join)
def test_a_command(arguments, capsys):
    assert cli.main(arguments) == 0
    printed = "".join(capsys.readouterr())
    assert re.search(r"faces found: 1,|photo\.jpg,\d|Method: +cascade", printed)


@pytest.mark.usefixtures("_readers_folder")
@pytest.mark.parametrize("page", ["README.md", "docs/photos.md"])
def test_the_python_call(page):
    (example,), names = blocks(page, "python"), {}
    exec(example, names)
    (found,) = names["faces"]
    # The astronaut's pupils.
    assert mean_error(names["model"].scheme.eye_centres(found.points), [(203, 101), (246, 104)]) < 3


@pytest.mark.usefixtures("_readers_folder")
def test_the_tracking_example():
    names = {}
    exec(*blocks("docs/tracking.md", "python"), names)
    assert (names["face"].track, names["crop"].shape) == (0, (112, 112, 3))


def test_the_config():
    config = yaml.safe_load((REPOSITORY / "config.yaml").read_bytes())
    update_config(config, yaml.safe_load(*blocks("docs/configuration.md", "yaml")))
    plan = plan_datasets(config, REPOSITORY / "workflow/schemas/config.schema.yaml")["demo"]
    assert plan.methods["lbp-divided-wide"].settings["half_length"] == 16
    assert len(plan.methods["lbp-divided-wide"].searches) == 4 * 5


def test_the_added_method(monkeypatch):
    module = ModuleType("asmpipe.methods.mean_patch")
    monkeypatch.setitem(sys.modules, module.__name__, module)
    exec(*blocks("docs/architecture.md", "python"), vars(module))
    config = yaml.safe_load(*blocks("docs/architecture.md", "yaml"))
    del config["method_settings"]["mean-patch"]["module"]  # as a file inside the package
    monkeypatch.setattr(
        "made_up.plan", lambda name, *_: plan_method(config["method_settings"], name)
    )
    grey, points, box = face(20)
    fit = train("mean-patch").fit(grey, box, trace=True)
    assert mean_error(fit.points, points) < 0.8 * mean_error(fit.trace[0], points)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        if heading:
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]
