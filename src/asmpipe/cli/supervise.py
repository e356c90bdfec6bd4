"""Running Snakemake so that a signal to `asmpipe run` ends it and its jobs too."""

import signal
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress

import psutil

# On SIGINT Snakemake cancels its cluster jobs, and on SIGTERM it only starts no more. Ctrl-C has
# reached it already, and a second SIGINT would interrupt the cancelling.
PASSED_ON = {signal.SIGTERM: signal.SIGINT, signal.SIGINT: signal.SIGTERM}


def supervise(command: Sequence[str], job_script: str) -> int:
    """The command's exit status, or 128 plus the signal that stopped it."""
    received: list[int] = []
    # A child does not inherit handlers, so it also heeds a SIGINT that this process was to ignore.
    previous = {s: signal.signal(s, lambda number, _: received.append(number)) for s in PASSED_ON}
    snakemake = subprocess.Popen(command)
    while snakemake.poll() is None and not received:
        time.sleep(0.02)
    if received:
        snakemake.send_signal(PASSED_ON[signal.Signals(received[0])])
    # Snakemake waits for its local jobs, and may have been about to start another.
    while snakemake.poll() is None:
        _end_jobs(snakemake.pid, job_script)
        time.sleep(0.1)
    for number, handler in previous.items():
        signal.signal(number, handler)
    return 128 + received[0] if received else snakemake.returncode


def _end_jobs(parent: int, job_script: str) -> None:
    for process in psutil.Process(parent).children(recursive=True):
        with suppress(psutil.Error):
            if job_script in process.cmdline():
                process.terminate()
