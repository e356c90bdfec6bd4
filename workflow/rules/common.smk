# The plan of the run, and the names that every rule file uses.

import sys
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

BASE = Path(workflow.basedir)
if (BASE / "src" / "asmpipe").is_dir():
    sys.path.insert(0, str(BASE / "src"))

from asmpipe.errors import InputError
from asmpipe.planning import results_lock
from asmpipe.planning.config_files import read_config
from asmpipe.planning.plan import plan_datasets
from asmpipe.stages.kept import KEPT


@contextmanager
def reported():
    """End with the message alone. Snakemake would bury any exception's under a traceback."""
    try:
        yield
    except (InputError, OSError) as error:
        sys.exit(f"asmpipe: {error}")


def snakemake_internals():
    """All that the workflow needs of Snakemake beyond its documented interface."""
    deployments = {each.name for each in workflow.deployment_settings.deployment_method}
    return SimpleNamespace(
        uses_conda="CONDA" in deployments,
        config_files=workflow.configfiles,
        jobs_to_run=lambda: workflow.dag.needrun_jobs(),
        is_forced=lambda job: workflow.dag.reason(job).forced,
        mark_incomplete=lambda job: workflow.persistence.started(job),
    )


INTERNALS = snakemake_internals()

with reported():
    # Snakemake has read them, but it passes over a repeated key and puts no limit on aliases.
    for config_file in INTERNALS.config_files:
        read_config(Path(config_file))
    PLANS = plan_datasets(config, BASE / "workflow/schemas/config.schema.yaml")

# Each fold and each further seed is a dataset of its own, inside `work/`.
WITH_REPEATS = PLANS | {repeat.name: repeat for each in PLANS.values() for repeat in each.testers}

OUT = Path(config["results"], "{dataset}").as_posix()
WORK = f"{OUT}/work"
LOGS = f"{OUT}/logs"


wildcard_constraints:
    dataset="|".join(WITH_REPEATS),
    method=r"[a-z0-9][a-z0-9-]*",
    feature=r"[a-z0-9_]+",
    shard=r"\d+",
    subjects=r"\d+",
    batch=r"\d+",


def plan(wildcards):
    return WITH_REPEATS[wildcards.dataset]


def origin(wildcards):
    """The dataset whose faces, detections and cache the job reads."""
    return plan(wildcards).repeat_of or wildcards.dataset


def method(wildcards):
    return plan(wildcards).methods[wildcards.method]


def claim_results():
    """Lock each dataset's results folder, and reserve the names that this run will write."""
    jobs = list(INTERNALS.jobs_to_run())
    outputs = [Path(str(path)) for job in jobs for path in (*job.output, *job.log)]
    kept = {job: Path(job.output.trained).with_name(KEPT) for job in jobs if job.name == "train"}
    outputs += kept.values()
    for name, each in PLANS.items():
        folder = Path(config["results"], name)
        results_lock.claim(folder, each, [p for p in outputs if p.is_relative_to(folder)])
    for job in filter(INTERNALS.is_forced, kept):
        kept[job].unlink(missing_ok=True)
    # Snakemake records a job's new params even if the job fails. The next run would then take the
    # old results for current, unless each job stays marked as incomplete until it succeeds.
    for job in jobs:
        INTERNALS.mark_incomplete(job)
