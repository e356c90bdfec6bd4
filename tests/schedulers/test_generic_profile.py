"""The generic profile's scripts, on mock commands that print what each scheduler prints."""

import json
import os
import re
import shlex
import subprocess
import sys
import time
from importlib import import_module
from pathlib import Path

import pytest
from conftest import REPOSITORY

PROFILE = REPOSITORY / "profiles/generic"
SUBMIT = {
    "lsf": ("bsub", "Your limit is 500 jobs.\nJob <4711> is submitted to default queue <normal>."),
    "sge": ("qsub", "4711"),
    "pbs": ("qsub", "4711.head01.example"),
    "slurm": ("sbatch", "4711;cluster2"),
}
QUERY = {"lsf": "bjobs", "sge": "qstat", "pbs": "qstat", "slurm": "squeue"}
CANCEL = {"lsf": "bkill", "sge": "qdel", "pbs": "qdel", "slurm": "scancel"}


def pbs_job(state):
    return f"Job Id: 4711.head01\n    Job_Name = train\n    job_state = {state}\n    queue = batch"


SGE_JOB = "=" * 62 + "\njob_number:                 4711\njob_name:                   train"
ALIVE = {
    "lsf": ["PEND", "RUN", "PSUSP", "USUSP", "SSUSP", "UNKWN", "ZOMBI"],
    "sge": [SGE_JOB],
    "pbs": [pbs_job(state) for state in "QHRES"],
    "slurm": ["PD", "CF", "R", "S", "CG", "RQ", "RF"],
}
# What is printed, and whether as an error.
ENDED = {
    "lsf": [("EXIT", False), ("DONE", False), ("Job <4711> is not found", True)],
    "sge": [("Following jobs do not exist: \n4711", True)],
    "pbs": [
        (pbs_job("C"), False),
        ("qstat: Unknown Job Id Error 4711.head01", True),
        ("qstat: 4711.head01 Job has finished, use -x or -H to obtain historical job", True),
    ],
    "slurm": [
        *((state, False) for state in ("F", "CA", "TO", "OOM", "NF", "CD")),
        ("slurm_load_jobs error: Invalid job id specified", True),
    ],
}
UNREACHABLE = {
    "lsf": "LSF is down. Please wait ...",
    "sge": "error: commlib error: got select error (Connection refused)",
    "pbs": "qstat: cannot connect to server head01 (errno=111)",
    "slurm": "slurm_load_jobs error: Socket timed out on send/recv operation",
}


class Cluster:
    def __init__(self, name, status):
        self.name, self.module = name, status

    def mock(self, program, answer="", fails=False, script=None):
        script = script or f"echo {shlex.quote(answer)}" + (" >&2; exit 1" if fails else "")
        Path("bin", program).write_text(f'#!/bin/sh\necho "$@" >{program}.arguments\n{script}\n')
        Path("bin", program).chmod(0o755)

    def submit(self, work):
        """The mock runs the job at once."""
        program, answer = SUBMIT[self.name]
        self.mock(program, script=f"sh; echo {shlex.quote(answer)}")
        job = {"rule": "train", "threads": 1, "resources": {"mem_mb": 700, "runtime": 6}}
        Path("a job.sh").write_text(f"# properties = {json.dumps(job)}\n{work}\n")
        return run("submit.py", "a job.sh")

    def states(self):
        """Now, and once the grace period is over."""
        first = self.module.status("4711:train")
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(time, "time", lambda now=time.time: now() + 21)
            return first, self.module.status("4711:train")


def run(script, *arguments):
    command = [sys.executable, PROFILE / script, *arguments]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.strip()


@pytest.fixture(params=SUBMIT)
def cluster(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in ("bin", ".snakemake/cluster"):
        Path(folder).mkdir(parents=True)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{os.environ['PATH']}")
    monkeypatch.setenv("ASMPIPE_SCHEDULER", request.param)
    monkeypatch.syspath_prepend(PROFILE)
    cluster = Cluster(request.param, import_module("status"))
    for program in (QUERY[cluster.name], CANCEL[cluster.name]):
        cluster.mock(program)
    return cluster


def test_a_job_is_submitted_followed_and_cancelled_by_its_number(cluster):
    cluster.mock(QUERY[cluster.name], ALIVE[cluster.name][0])
    good, bad = cluster.submit("true"), cluster.submit("echo cause; false")
    assert [run("status.py", job) for job in (good, bad)] == ["success", "running"]
    assert Path(f"{QUERY[cluster.name]}.arguments").read_text().split()[-1] == "4711"
    assert Path(f".snakemake/cluster/{bad.partition(':')[2]}.log").read_text() == "cause\n"
    run("cancel.py", good, bad)
    assert Path(f"{CANCEL[cluster.name]}.arguments").read_text() == "4711 4711\n"


def test_a_living_job_runs(cluster, capsys):
    for answer in ALIVE[cluster.name]:
        cluster.mock(QUERY[cluster.name], answer)
        assert cluster.states() == ("running", "running")
    assert not capsys.readouterr().err


def test_an_ended_job_fails_after_the_grace_period_even_while_it_is_listed(cluster):
    for answer, fails in ENDED[cluster.name]:
        cluster.mock(QUERY[cluster.name], answer, fails)
        assert cluster.states() == ("running", "failed")


def test_a_note_of_success_that_shows_late_still_counts(cluster):
    cluster.mock(QUERY[cluster.name], *ENDED[cluster.name][0])
    assert cluster.module.status("4711:train") == "running"
    Path(".snakemake/cluster/train.success").touch()
    assert cluster.states() == ("success", "success")


@pytest.mark.parametrize("fault", ["unreachable", "silent", "slow", "missing"])
def test_a_job_never_fails_for_want_of_an_answer(cluster, fault, monkeypatch, capsys):
    script = {"silent": "exit 1", "slow": "exec sleep 600"}.get(fault)
    cluster.mock(QUERY[cluster.name], UNREACHABLE[cluster.name], fails=True, script=script)
    if fault == "missing":
        monkeypatch.setenv("PATH", "nowhere")
    monkeypatch.setattr(cluster.module, "ANSWER_SECONDS", 0.2)
    assert cluster.states() == ("running", "running")
    assert "job 4711, whose state is unknown" in capsys.readouterr().err


@pytest.mark.parametrize("cluster", ["sge"], indirect=True)
def test_grid_engine_cancels_a_job_that_cannot_start(cluster, capsys):
    cluster.mock("qstat", f"{SGE_JOB}\nerror reason    1:          can't chdir to /gone")
    assert cluster.module.status("4711:train") == "running"
    assert Path("qdel.arguments").read_text() == "4711\n"
    assert "can't chdir" in capsys.readouterr().err


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("cluster", ["sge"], indirect=True)
def test_h_vmem_holds_snakemake_and_a_jobs_libraries_together(cluster):
    report = "print(open('/proc/self/status').read())"
    programs = [
        f"import snakemake.cli, asmpipe.model, pandas; {report}",
        f"import asmpipe.model, pandas, sklearn.svm, matplotlib.pyplot; {report}",
    ]
    python = f"PYTHONPATH={shlex.quote(str(REPOSITORY / 'src'))} {shlex.quote(sys.executable)}"
    job = cluster.submit("\n".join(f"{python} -c {shlex.quote(each)}" for each in programs))
    log = Path(f".snakemake/cluster/{job.partition(':')[2]}.log").read_text()
    first, second = (int(kb) / 1024 for kb in re.findall(r"VmPeak:\s*(\d+)", log))
    assert first + second < int(re.findall(r"h_vmem=(\d+)M", Path("qsub.arguments").read_text())[0])
