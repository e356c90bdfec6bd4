"""A method in a user's own module, with asmpipe left as it is."""

import re
import sys

import pytest
from workflow.harness import REPOSITORY, execute, read_csv
from workflow.test_config import plans
from workflow.test_reruns import stages

from asmpipe.errors import InputError
from asmpipe.methods.own import ALLOWED
from asmpipe.model import load_model

SEARCH = {"L": 1, "n_s": 2, "it_max": 3, "q": 0.95, "limit": 3.0}
BLOCK = {
    "module": "lab.patches",
    "train": {"levels": 2, "variance": 0.98, "mirror": False, "poses": 0, "half_length": 3},
    "search": SEARCH | {"shrink_window": False, "many_starts": False},
}


def test_the_manuals_method_runs_from_a_package_and_an_edit_reruns_it_alone(project):
    manual = (REPOSITORY / "docs/architecture.md").read_text("utf-8")
    source = re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1]
    (lab := project.folder / "lab").mkdir()
    (lab / "patches.py").write_text(f"{source}\nfrom . import helper\n")
    for name in ("__init__.py", "helper.py", "unused.py"):
        (lab / name).touch()
    changes = {"method_settings": {"mine": BLOCK}}
    assert project.run(**changes).jobs == stages("mine") | {"cache:sobel"}
    assert "mine" in {row["method"] for row in read_csv(project.results / "summary.csv")}
    assert "mine" not in {
        row["method"] for row in read_csv(project.results / "tables/variants.csv")
    }
    (lab / "helper.py").write_text("SCALE = 2\n")
    assert project.pending(**changes) == stages("mine")

    model = project.results / "models/mine.h5"
    with pytest.raises(InputError, match=r"in the module 'lab\.patches'\. If you trust"):
        load_model(model)
    command = [sys.executable, "-m", "asmpipe", "info", model]
    assert "mine" in execute(command, project.folder, {ALLOWED: "lab.patches"}).terminal


@pytest.mark.parametrize(
    ("name", "module", "message"),
    [
        ("mine", "no_such_module", "No module named 'no_such_module'"),
        ("mine", "json", "json has no METHOD"),
        ("asm", "json", "asm is the name of one of asmpipe's methods"),
    ],
)
def test_a_module_that_gives_no_method_is_refused(name, module, message, monkeypatch):
    monkeypatch.setenv(ALLOWED, "")
    monkeypatch.setattr(sys, "path", sys.path.copy())
    with pytest.raises(InputError, match=rf"method_settings\.{name}\.module: {message}"):
        plans(methods=name, method_settings={name: BLOCK | {"module": module}})
