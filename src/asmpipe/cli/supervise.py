"""Running Snakemake so that a signal to `asmpipe run` ends it and its jobs too."""

import signal
import subprocess
from collections.abc import Sequence
from contextlib import suppress

import psutil

# On SIGINT Snakemake cancels its cluster jobs, and on SIGTERM it only starts no more. Ctrl-C has
# reached it already, and a second SIGINT would interrupt the cancelling.
PASSED_ON = {signal.SIGTERM: signal.SIGINT, signal.SIGINT: signal.SIGTERM}


def supervise(command: Sequence[str], job_script: str) -> int:
    """The command's exit status, or 128 plus the signal that stopped it."""
    received: list[signal.Signals] = []
    # A child does not inherit handlers, so it also heeds a SIGINT that this process was to ignore.
    previous = {
        s: signal.signal(s, lambda n, _: received.append(signal.Signals(n))) for s in PASSED_ON
    }
    try:
        with subprocess.Popen(command) as snakemake:
            while not received and not _has_ended(snakemake):
                pass
            if not received:
                return snakemake.returncode
            snakemake.send_signal(PASSED_ON[received[0]])
            # Snakemake waits for its local jobs, and may have been about to start one.
            while snakemake.poll() is None:
                _end_jobs(snakemake.pid, job_script)
                _has_ended(snakemake)
            return 128 + received[0]
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def _has_ended(process: subprocess.Popen[bytes]) -> bool:
    with suppress(subprocess.TimeoutExpired):
        process.wait(0.2)
    return process.returncode is not None


def _end_jobs(parent: int, job_script: str) -> None:
    for process in psutil.Process(parent).children(recursive=True):
        with suppress(psutil.Error):
            if job_script in process.cmdline():
                process.terminate()
