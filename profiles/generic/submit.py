#!/usr/bin/env python3
"""Submit Snakemake's job script, and print `NUMBER:NAME` for status.py and cancel.py."""

import json
import re
import shlex
import subprocess
import sys
import uuid
from pathlib import Path

from schedulers import JOBS, UNTOUCHED_MB, scheduler

script = Path(sys.argv[1]).absolute()
job = json.loads(re.findall(r"# properties = (.*)", script.read_text(encoding="utf-8"))[0])
name, minutes = f"{job['rule']}-{uuid.uuid4().hex[:8]}", job["resources"]["runtime"]
command = scheduler().submit.format(
    name=name,
    threads=job["threads"],
    mb=job["resources"]["mem_mb"],
    virtual_mb=job["resources"]["mem_mb"] + UNTOUCHED_MB,
    minutes=minutes,
    seconds=60 * minutes,
)
JOBS.mkdir(parents=True, exist_ok=True)
ours, record = shlex.quote(str(script)), shlex.quote(str(JOBS.absolute() / name))
# Unless told, BLAS and malloc reserve virtual memory for each of the node's cores.
# Schedulers differ in whether they remember how a job ended, so the job notes that itself.
wrapper = f"""#!/bin/sh
export OMP_NUM_THREADS={job["threads"]} OPENBLAS_NUM_THREADS={job["threads"]} MALLOC_ARENA_MAX=2
sh {ours} >{record}.log 2>&1 && touch {record}.success
"""
answer = subprocess.run(
    shlex.split(command), input=wrapper, stdout=subprocess.PIPE, encoding="utf-8", check=True
)
if not (number := re.search(scheduler().number, answer.stdout, re.MULTILINE)):
    sys.exit(f"found no job number in the scheduler's answer: {answer.stdout}")
print(number[1], name, sep=":")
