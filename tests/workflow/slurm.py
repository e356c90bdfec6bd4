"""A one-node Slurm in network and mount namespaces of its own, where nothing else can reach it."""

import os
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

from workflow.harness import require

CONFIG = """\
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
NodeName={host} NodeAddr=127.0.0.1 CPUs=2 RealMemory=8000
PartitionName=main Nodes=ALL Default=YES MaxTime=INFINITE State=UP
SlurmUser=root
AuthInfo=socket={home}/munge.socket
StateSaveLocation={home}/state
SlurmdSpoolDir={home}/spool
SlurmctldPidFile={home}/slurmctld.pid
SlurmdPidFile={home}/slurmd.pid
JobCompType=jobcomp/filetxt
JobCompLoc={home}/jobs.txt
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
ReturnToService=2
"""
# Slurm resolves no address unless the machine has one besides 127.0.0.1, and the executor
# drops SLURM_CONF, so the config has to appear in its usual place.
SET_UP = """
ip link set lo up && ip address add 127.0.0.2/8 dev lo && mount --bind "$0" /etc/slurm &&
echo ready && exec cat
"""


class Slurm:
    def __init__(self, home, holder):
        self.home = home
        self.prefix = ["nsenter", f"--target={holder.pid}", "--net", "--mount", "--wd=."]

    def ask(self, *command):
        return subprocess.run([*self.prefix, *command], capture_output=True, text=True).stdout

    def ended_jobs(self):
        """Slurm's own record of each, as a dict."""
        lines = (self.home / "jobs.txt").read_text().splitlines()
        return [dict(word.split("=", 1) for word in line.split() if "=" in word) for line in lines]


def wait_for(condition, what):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, f"waited in vain for {what}"
        time.sleep(0.2)


@contextmanager
def child(command, **options):
    """A process that is stopped, by its id, on leaving."""
    with subprocess.Popen(list(map(str, command)), **options) as process:
        try:
            yield process
        finally:
            process.terminate()
            try:
                process.wait(30)
            except subprocess.TimeoutExpired:
                process.kill()


@contextmanager
def running_slurm():
    require("slurmctld", "slurmd", "sbatch", "munged", "ip", "unshare", "nsenter")
    assert os.geteuid() == 0, "the cluster tests need root"
    with ExitStack() as stack:
        # Not under pytest's folder, since a socket's path must be short.
        home = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="slurm-")))
        host = socket.gethostname().partition(".")[0]
        (home / "slurm.conf").write_text(CONFIG.format(host=host, home=home))
        (home / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
        (home / "munge.key").touch(0o600)
        (home / "munge.key").write_bytes(os.urandom(128))

        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        unshare = ["unshare", "--net", "--mount", "sh", "-c", SET_UP, home]
        holder = stack.enter_context(child(unshare, **pipes))
        assert holder.stdout.readline() == b"ready\n", "could not make the namespaces"
        slurm = Slurm(home, holder)

        files = [f"--{name}-file={home}/munge.{name}" for name in ("key", "pid", "seed")]
        munged = ["munged", "--foreground", "--force", f"--socket={home}/munge.socket", *files]
        stack.enter_context(child([*slurm.prefix, *munged]))
        wait_for((home / "munge.socket").exists, "munged")
        for daemon in ("slurmctld", "slurmd"):
            stack.enter_context(child([*slurm.prefix, daemon, "-D"]))
        wait_for(lambda: slurm.ask("sinfo", "--noheader", "--format=%T") == "idle\n", "the node")
        try:
            yield slurm
        finally:
            slurm.ask("scancel", "--partition=main")
            wait_for(lambda: not slurm.ask("squeue", "--noheader"), "the jobs to end")
