"""Each scheduler's commands. Add your site's queue or account to `submit`, or a new scheduler."""

import os
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

JOBS = Path(".snakemake/cluster")  # each job's output and exit status


class Scheduler(NamedTuple):
    sign: str  # a program that only this scheduler has
    submit: str  # reads a script from standard input, and prints the job's number first
    query: str  # prints the job's number for as long as it waits or runs
    cancel: str


SCHEDULERS = {
    "lsf": Scheduler(
        "bsub",
        "bsub -J {name} -n {threads} -M {mb}MB -R rusage[mem={mb}MB] -W {minutes} -o /dev/null",
        "bjobs -r -p {number}",
        "bkill",
    ),
    "sge": Scheduler(
        "qconf",
        "qsub -terse -V -S /bin/sh -N {name} -l h_vmem={mb}M,h_rt={seconds} -j y -o /dev/null",
        "qstat -j {number}",
        "qdel",
    ),
    "pbs": Scheduler(
        "pbsnodes",
        "qsub -V -N {name} -l ncpus={threads},mem={mb}mb,walltime={seconds} -j oe -o /dev/null",
        "qstat {number}",
        "qdel",
    ),
    "slurm": Scheduler(
        "sbatch",
        "sbatch --parsable -J {name} -c {threads} --mem {mb} -t {minutes} -o /dev/null",
        "squeue --noheader --format %i --jobs {number}",
        "scancel",
    ),
}


def scheduler() -> Scheduler:
    """The one that $ASMPIPE_SCHEDULER names, or else the first that is installed."""
    installed = (name for name, each in SCHEDULERS.items() if shutil.which(each.sign))
    name = os.environ.get("ASMPIPE_SCHEDULER") or next(installed, None)
    if name not in SCHEDULERS:
        sys.exit(f"found no scheduler. Set ASMPIPE_SCHEDULER to one of {', '.join(SCHEDULERS)}")
    return SCHEDULERS[name]
