"""Each scheduler's commands. Add your site's queue or account to `submit`, or a new scheduler."""

import os
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

JOBS = Path(".snakemake/cluster")  # each job's output and exit status

# Grid Engine's h_vmem caps the virtual memory of a job's processes together. Snakemake and the
# libraries map up to 1.3 GB more than they ever touch.
UNTOUCHED_MB = 2048


class Scheduler(NamedTuple):
    """Commands, and regular expressions for what they print."""

    sign: str  # a program that only this scheduler has
    submit: str  # reads a script from standard input
    number: str  # its group is the job's number, in what `submit` prints
    query: str
    ended: str  # the job is over, or the scheduler no longer knows it
    listed: str  # the scheduler knows the job
    cancel: str
    stuck: str | None = None  # the job can never start, but stays in the queue


SCHEDULERS = {
    "lsf": Scheduler(
        sign="bsub",
        submit="bsub -J {name} -n {threads} -M {mb}MB -R rusage[mem={mb}MB] -W {minutes} "
        "-o /dev/null",
        number=r"Job <(\d+)>",
        query="bjobs -noheader -o stat {number}",
        # Not UNKWN or ZOMBI: the job's host cannot be reached, and may still be running it.
        ended=r"^(DONE|EXIT)\b|Job <\d+> is not found",
        listed=r"^[A-Z]{3,5}\s*$",
        cancel="bkill",
    ),
    "sge": Scheduler(
        sign="qconf",
        submit="qsub -terse -V -S /bin/sh -N {name} -l h_vmem={virtual_mb}M,h_rt={seconds} "
        "-j y -o /dev/null",
        number=r"^(\d+)$",
        query="qstat -j {number}",
        ended=r"^Following jobs do not exist",
        listed=r"^job_number:",
        cancel="qdel",
        stuck=r"^error reason.*",
    ),
    "pbs": Scheduler(
        sign="pbsnodes",
        submit="qsub -V -N {name} -l ncpus={threads},mem={mb}mb,walltime={seconds} "
        "-j oe -o /dev/null",
        number=r"^(\d+)(?:\.\S+)?$",
        query="qstat -f {number}",
        # Torque lists a finished job in state C. OpenPBS says that it has finished.
        ended=r"^\s*job_state = [CF]\b|^qstat: (Unknown Job Id|\S+ Job has finished)",
        listed=r"^\s*job_state = ",
        cancel="qdel",
    ),
    "slurm": Scheduler(
        sign="sbatch",
        submit="sbatch --parsable -J {name} -c {threads} --mem {mb} -t {minutes} -o /dev/null",
        number=r"^(\d+)(?:;\S+)?$",
        query="squeue --noheader --states all --format %t --jobs {number}",
        ended=r"^(BF|CA|CD|DL|F|NF|OOM|PR|TO)$|Invalid job id",
        listed=r"^[A-Z]{1,3}$",
        cancel="scancel",
    ),
}


def scheduler() -> Scheduler:
    """The one that $ASMPIPE_SCHEDULER names, or else the first that is installed."""
    installed = (name for name, each in SCHEDULERS.items() if shutil.which(each.sign))
    name = os.environ.get("ASMPIPE_SCHEDULER") or next(installed, None)
    if name not in SCHEDULERS:
        sys.exit(f"found no scheduler. Set ASMPIPE_SCHEDULER to one of {', '.join(SCHEDULERS)}")
    return SCHEDULERS[name]
