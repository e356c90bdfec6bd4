"""Running Snakemake so that a signal to `asmpipe run` ends it and its jobs too."""

import signal
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress

import psutil

from asmpipe.cli.signals import deferred_signals


def supervise(command: Sequence[str], job_script: str) -> int:
    """The command's exit status, or 128 plus the signal that stopped it."""
    received: list[int] = []
    # A child inherits no handler, so it then heeds a SIGINT that this process was to ignore.
    with deferred_signals(received, even_if_ignored=[signal.SIGINT]):
        snakemake = subprocess.Popen(command)
        while snakemake.poll() is None and not received:
            time.sleep(0.02)
        if received:
            # On SIGINT Snakemake cancels its cluster jobs, and on SIGTERM it only starts no more.
            # Ctrl-C has reached it already, and a second SIGINT would interrupt the cancelling.
            snakemake.send_signal(signal.SIGTERM if received[0] == signal.SIGINT else signal.SIGINT)
        # Snakemake waits for its local jobs, and may have been about to start another.
        while snakemake.poll() is None:
            time.sleep(0.1)  # first, so that it does not take the ended jobs for failures
            _end_jobs(snakemake.pid, job_script)
    return 128 + received[0] if received else snakemake.returncode


def _end_jobs(parent: int, job_script: str) -> None:
    for process in psutil.Process(parent).children(recursive=True):
        with suppress(psutil.Error):
            if job_script in process.cmdline():
                process.terminate()
