#!/usr/bin/env python3
"""Print running, success or failed for a job from submit.py."""

import shlex
import subprocess
import sys
import time

from schedulers import JOBS, scheduler

# Between a job's leaving the queue and its failing: a network file system may show its note late.
GRACE_SECONDS = 20

number, name = sys.argv[1].split(":")
success, gone = JOBS / f"{name}.success", JOBS / f"{name}.gone"


def is_queued() -> bool:
    command = shlex.split(scheduler().query.format(number=number))
    return number in subprocess.run(command, capture_output=True, text=True, check=False).stdout


if success.exists():
    print("success")
elif is_queued():
    gone.unlink(missing_ok=True)
    print("running")
else:
    if not gone.exists():
        gone.write_text(str(time.time()))
    print("failed" if time.time() - float(gone.read_text()) > GRACE_SECONDS else "running")
