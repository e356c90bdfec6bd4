import fcntl
import os
import shutil

import pytest
from workflow.harness import Project, copy_workflow, small_config

from asmpipe.datasets.demo.dataset import demo_subjects, write_subjects


@pytest.fixture(scope="session")
def once(tmp_path_factory):
    """Fill a folder once, for all of pytest's workers."""
    root = tmp_path_factory.getbasetemp()
    root = root.parent if "PYTEST_XDIST_WORKER" in os.environ else root

    def filled(name, fill):
        folder, done = root / name, root / f"{name}.done"
        with (root / f"{name}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not done.exists():
                assert not folder.exists(), f"an earlier test could not make `{name}`"
                folder.mkdir()
                fill(folder)
                done.touch()
        return folder

    return filled


@pytest.fixture(scope="session")
def data(once):
    """The three-subject demo's faces, as an `xm2vts` that a user downloaded."""
    return once("data", lambda folder: write_subjects(folder / "xm2vts", demo_subjects(3), seed=0))


@pytest.fixture(scope="session")
def finished(once, data):
    """A finished run on one core, to read and not to change."""
    config = small_config(data)
    return Project(once("finished", lambda folder: Project(folder, config).run()), config)


@pytest.fixture
def project(finished, tmp_path):
    """A copy of the finished run, with a copy of the workflow to edit."""
    shutil.copytree(finished.folder, tmp_path, dirs_exist_ok=True)
    copy_workflow(tmp_path)
    return Project(tmp_path, finished.config, tmp_path)


@pytest.fixture
def fresh(data, tmp_path):
    return Project(tmp_path, small_config(data))
