#!/usr/bin/env python3
"""Print running, success or failed for a job from submit.py.

A job fails only on the scheduler's word. If a missing answer counted too, its retry could run
beside it and write the same files.
"""

import os
import re
import shlex
import subprocess
import sys
import time

from schedulers import JOBS, scheduler

# Between a job's end and its failing: a network file system may show its note of success late.
GRACE_SECONDS = 20
ANSWER_SECONDS = 30


def status(job: str) -> str:
    number, name = job.split(":")
    if (JOBS / f"{name}.success").exists():
        return "success"
    commands, end_seen = scheduler(), JOBS / f"{name}.ended"
    answer = ask(commands.query.format(number=number))
    if re.search(commands.ended, answer, re.MULTILINE):
        if not end_seen.exists():
            end_seen.write_text(str(time.time()))
        return "failed" if time.time() - float(end_seen.read_text()) > GRACE_SECONDS else "running"
    end_seen.unlink(missing_ok=True)
    if commands.stuck and (reason := re.search(commands.stuck, answer, re.MULTILINE)):
        print(f"Cancelling job {number}, which cannot start: {reason[0]}", file=sys.stderr)
        ask(f"{commands.cancel} {number}")
    elif not re.search(commands.listed, answer, re.MULTILINE):
        print(f"Waiting for job {number}, whose state is unknown: {answer}", file=sys.stderr)
    return "running"


def ask(command: str) -> str:
    """All that it prints. Exit statuses do not tell an unknown job from an unreachable server."""
    try:
        return subprocess.run(
            shlex.split(command),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=os.environ | {"LC_ALL": "C"},
            errors="replace",
            timeout=ANSWER_SECONDS,
        ).stdout.strip()
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error)


if __name__ == "__main__":
    print(status(sys.argv[1]))
