"""The time and memory of a command, and of each workflow job that it starts."""

import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil


@dataclass
class Job:
    stage: str
    arguments: str
    cpu_seconds: float = 0
    peak_mb: float = 0


@dataclass
class Usage:
    seconds: float = 0
    peak_mb: float = 0  # of the command's own process
    jobs: list[Job] = field(default_factory=list)


def measure(*command: object, cwd: Path | None = None, env: dict[str, str] | None = None) -> Usage:
    """Jobs are sampled ten times a second, so each one's CPU time may be 0.1 s short."""
    usage, jobs, began = Usage(), dict[psutil.Process, Job](), time.perf_counter()
    with subprocess.Popen(
        list(map(str, command)), cwd=cwd, env=env, stdout=subprocess.DEVNULL
    ) as p:
        while p.returncode is None:
            with suppress(psutil.Error, OSError):
                usage.peak_mb = max(usage.peak_mb, _peak_mb(p.pid))
                for child in psutil.Process(p.pid).children(recursive=True):
                    _sample(child, jobs)
            deadline = time.perf_counter() + 0.1
            while p.poll() is None and time.perf_counter() < deadline:
                time.sleep(0.005)
    if p.returncode:
        raise subprocess.CalledProcessError(p.returncode, p.args)
    usage.seconds, usage.jobs = time.perf_counter() - began, list(jobs.values())
    return usage


def _sample(process: psutil.Process, jobs: dict[psutil.Process, Job]) -> None:
    with suppress(psutil.Error, OSError):
        words = process.cmdline()
        if len(words) > 3 and words[1].endswith("job.py"):
            job = jobs.setdefault(process, Job(words[3], " ".join(words[4:])))
            job.cpu_seconds = sum(process.cpu_times()[:2])
            job.peak_mb = max(job.peak_mb, _peak_mb(process.pid))


def _peak_mb(pid: int) -> float:
    """Linux's own high-water mark, which no sampling can miss."""
    _, _, rest = Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")
    return int(rest.split()[0]) / 1000 if rest else 0
