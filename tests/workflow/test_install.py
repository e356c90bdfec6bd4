"""`asmpipe run` and `asmpipe locate`, installed from a wheel and from git."""

import shutil
import sys
import sysconfig
from pathlib import Path

import numpy as np
import pytest
from tracking.clips import assert_follows_the_clip, write_clip
from workflow.harness import WORKFLOW, copy_workflow, execute, read_csv, read_points, require

from asmpipe.datasets.demo.dataset import demo_subjects, write_subjects

pytestmark = pytest.mark.install

AWKWARD = 'it\'s "my" $HOME; 顔 é'
QUICK = "method_settings={cascade: {train: {min_crops: 1000}}}"


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """The working tree, as a repository of its own."""
    require("git")
    folder = tmp_path_factory.mktemp("source")
    copy_workflow(
        folder,
        (*WORKFLOW, "pyproject.toml", "hatch_build.py", "README.md", "LICENSE", ".gitignore"),
    )
    author = ["-c", "user.name=test", "-c", "user.email=test@localhost"]
    for command in (["init"], ["add", "."], [*author, "commit", "--message=Test"]):
        execute(["git", *command], folder)
    return folder


def install(requirement, folder):
    """The `asmpipe` of a new environment, which borrows the dependencies from this one."""
    execute([sys.executable, "-m", "venv", "--without-pip", "an env"], folder)
    packages = next(folder.glob("an env/lib/*/site-packages"))
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    python = folder / "an env/bin/python"
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--ignore-installed"]
    execute([python, "-m", "pip", "install", *offline, requirement], folder)
    assert "asmpipe" not in execute([python, "-m", "pip", "check"], folder).terminal
    imported = execute([python, "-c", "import asmpipe; print(asmpipe.__file__)"], folder)
    assert Path(imported.terminal.strip()).is_relative_to(packages)
    return python.with_name("asmpipe")


@pytest.fixture(scope="module")
def from_wheel(source, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    execute([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], source)
    return install(next(folder.glob("*.whl")), folder)


@pytest.fixture
def faces(tmp_path):
    folder = tmp_path / AWKWARD / f"faces {AWKWARD}"
    write_subjects(folder, demo_subjects(5), seed=1)
    for darkened in folder.glob("*_[lr][12].*"):
        darkened.unlink()
    return folder


def printed_path(outcome, label, folder):
    lines = outcome.terminal.splitlines()
    return folder / next(line for line in lines if line.startswith(label)).removeprefix(label)


def test_from_the_wheel_a_folder_becomes_a_model_that_locates(from_wheel, faces, data):
    here, run = faces.parent, [from_wheel, "run", faces.name, "--config", QUICK]
    planned = execute([*run, "--dry-run"], here)
    assert {"train:cascade", "train:lbp-divided", "train:asm"} <= planned.jobs
    assert not (here / "results").exists()

    outcome = execute(run, here)
    assert printed_path(outcome, "Report: ", here).is_file()
    assert all(f"\n{name} " in outcome.terminal for name in ("cascade", "lbp-divided", "asm"))
    assert "Nothing to be done" in execute([*run, "--keep-going"], here).terminal

    photo, model = data / "xm2vts/003_1_1.ppm", printed_path(outcome, "Best model: ", here)
    execute([from_wheel, "locate", photo, "--model", model, "--output", "found.csv"], here)
    found = np.reshape(read_points(here / "found.csv")[photo.name], (-1, 2))
    true = np.loadtxt(photo.with_suffix(".pts"), skiprows=3, max_rows=68)
    assert np.linalg.norm(found - true, axis=1).mean() < 8


def test_the_first_call_after_installing_compiles_nothing(from_wheel, data, tmp_path):
    empty = {"NUMBA_CACHE_DIR": str(tmp_path)}
    located = execute([from_wheel, "locate", data / "xm2vts/003_1_1.ppm", "--pose"], data, empty)
    assert located.terminal.count("003_1_1.ppm") == 1
    assert not list(tmp_path.rglob("*.nbc"))


def test_the_readmes_commands_work_with_the_newest_libraries(source, faces, tmp_path):
    """The other tests run with the versions in requirements.txt, which `pip install .` ignores."""
    execute([sys.executable, "-m", "venv", "env"], tmp_path)
    execute([tmp_path / "env/bin/pip", "install", source], tmp_path)
    asmpipe = tmp_path / "env/bin/asmpipe"
    write_clip(tmp_path / "clip.mp4")
    execute([asmpipe, "locate", faces / "003_1_1.ppm", "--overlay", "drawn"], tmp_path)
    execute([asmpipe, "track", "clip.mp4", "-o", "tracks.csv", "--overlay", "drawn.mp4"], tmp_path)
    assert_follows_the_clip(read_csv(tmp_path / "tracks.csv"))
    outcome = execute([asmpipe, "run", faces, "--methods", "asm"], tmp_path)
    assert printed_path(outcome, "Report: ", tmp_path).is_file()


def test_the_quiet_terminal_shows_a_failures_cause(from_wheel, faces):
    # A single bad image would only be left out and listed.
    for image in faces.glob("003_[23]_*.ppm"):
        image.write_bytes(b"not an image")
    failed = execute([from_wheel, "run", faces], faces.parent, succeeds=False)
    assert "003_2_1.ppm" in failed.terminal
    assert "Best model" not in failed.terminal


def test_from_git_it_runs_inside_the_folder_and_passes_over_its_results(source, faces, tmp_path):
    asmpipe = install(f"git+{source.as_uri()}", tmp_path)
    run = [asmpipe, "run", ".", "--methods", "asm", "--results", f"out {AWKWARD}"]
    outcome = execute(run, faces)
    assert printed_path(outcome, "Best model: ", faces).is_file()
    assert execute([*run, "--dry-run"], faces).jobs == set()
    shutil.copy(faces / "003_2_1.pts", faces / "003_1_1.pts")
    assert "train:asm" in execute([*run, "--dry-run"], faces).jobs
