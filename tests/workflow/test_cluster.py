"""Both cluster profiles, on a real Slurm."""

import shutil

import pytest
from workflow.harness import REPOSITORY, assert_same_points
from workflow.slurm import running_slurm

pytestmark = [pytest.mark.cluster, pytest.mark.parametrize("profile", ["slurm", "generic"])]

IMPATIENT = ["--seconds-between-status-checks=1", "--slurm-init-seconds-before-status-checks=1"]
SUBMITTED = {"ingest": 1, "detect": 2, "cache": 2, "train": 1, "grid": 2, "tune": 1, "evaluate": 2}


@pytest.fixture
def slurm(fresh):
    with running_slurm() as slurm:
        fresh.prefix = slurm.prefix
        yield slurm


def flags(profile):
    return "--profile", REPOSITORY / "profiles" / profile, *IMPATIENT


def test_a_run_outlives_a_killed_job_and_gives_the_local_points(profile, slurm, fresh, finished):
    fresh.run(*flags(profile), fault=("train", "kill group"), methods=["asm"], shard_size=18)
    assert_same_points(fresh.results, finished.results, ["asm"])
    assert (fresh.results / "report.html").exists()

    jobs = slurm.ended_jobs()
    completed = [job for job in jobs if job["JobState"] == "COMPLETED"]
    # With the report. The other rules are tiny, and stay local.
    assert len(completed) == sum(SUBMITTED.values()) + 1
    (killed,) = (job for job in jobs if job not in completed)
    retry = jobs[jobs.index(killed) + 1 :]
    assert 2 * int(killed["TimeLimit"]) in [int(job["TimeLimit"]) for job in retry]


def test_a_failed_jobs_cause_is_on_the_terminal(profile, slurm, fresh, data):
    files = shutil.copytree(data, fresh.folder / "data") / "xm2vts"
    (files / "003_2_1.ppm").write_bytes(b"not an image")
    failed = fresh.run(*flags(profile), "--retries=0", data="data", succeeds=False)
    assert "003_2_1.ppm" in failed.terminal
    assert [job["JobState"] for job in slurm.ended_jobs()] == ["FAILED"]
