import json
import shlex
import sys
from contextlib import contextmanager
from pathlib import Path

from snakemake.settings.types import DeploymentMethod

BASE = Path(workflow.basedir)
if (BASE / "src" / "asmpipe").is_dir():
    sys.path.insert(0, str(BASE / "src"))

from asmpipe.detect.detectors import detector_module
from asmpipe.errors import InputError
from asmpipe.planning import resources as needs
from asmpipe.planning import results_lock
from asmpipe.planning.plan import plan_datasets
from asmpipe.planning.sources import PACKAGE, checksums


@contextmanager
def reported():
    """End with the message alone. Snakemake would bury any exception's under a traceback."""
    try:
        yield
    except (InputError, OSError) as error:
        sys.exit(f"asmpipe: {error}")


with reported():
    PLANS = plan_datasets(config, BASE / "workflow/schemas/config.schema.yaml")

OUT = Path(config["results"], "{dataset}").as_posix()
WORK = f"{OUT}/work"
LOGS = f"{OUT}/logs"
ENVIRONMENT = str(BASE / "envs/asmpipe.yaml")
SCRIPT = BASE / "workflow/scripts/job.py"
IN_CONDA = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
PYTHON = "python" if IN_CONDA else sys.executable

# `tee` puts a failing job's cause on the terminal as well as in its log. Status 137 is SIGKILL.
JOB = (
    "({params.command} {params.settings:q} || "
    "{{ [ $? != 137 ] || echo 'asmpipe: the job was killed. Is memory short?'; false; }}) 2>&1 | "
    "tee {log:q}"
)


wildcard_constraints:
    dataset="|".join(PLANS),
    method=r"[a-z0-9][a-z0-9-]*",
    feature=r"[a-z0-9_]+",
    shard=r"\d+",
    subjects=r"\d+",
    batch=r"\d+",


def plan(wildcards):
    return PLANS[wildcards.dataset]


def method(wildcards):
    return plan(wildcards).methods[wildcards.method]


def claim_results():
    for name, each in PLANS.items():
        results_lock.claim(Path(config["results"], name), each)


def mark_as_outdated():
    """Until each job of this run has succeeded, its old outputs count as incomplete.

    Snakemake records the new params of a failed job too, and misses its output only when a later
    job needs it. The next run would take the old results for current.
    """
    for job in workflow.dag.needrun_jobs():
        workflow.persistence.started(job)


# Params


def command(stage):
    """The stage, on its files. Those named `tracked…` only order and rerun jobs."""

    def call(wildcards, input, output, threads):
        named = {**dict(input.items()), **dict(output.items())}
        files = {name: path for name, path in named.items() if not name.startswith("tracked")}
        return shlex.join(map(str, [PYTHON, SCRIPT, PACKAGE, stage, threads, json.dumps(files)]))

    return call


def sources(stage, loaded_by_name=lambda wildcards: []):
    """The checksums of the stage's source, with all that it imports or `loaded_by_name` adds."""
    own = SCRIPT, "asmpipe.stages.job", f"asmpipe.stages.{stage}"
    return lambda wildcards: checksums(*own, *loaded_by_name(wildcards))


def method_modules(wildcards):
    return method(wildcards).modules


def every_method_module(wildcards):
    return [module for each in plan(wildcards).methods.values() for module in each.modules]


def feature_module(wildcards):
    return [f"asmpipe.features.{wildcards.feature}"]


def detector_sources(wildcards):
    detector = plan(wildcards).detector
    weights = [PACKAGE / "bundled/detector.h5"] if detector == "mct" else []
    return [detector_module(detector), *weights]


def scored_model_sources(wildcards):
    return [*every_method_module(wildcards), plan(wildcards).scored_model]


def report_sources(wildcards):
    return [*every_method_module(wildcards), *sorted(PACKAGE.glob("report/templates/[!.]*[!~]"))]


def settings(values):
    """One JSON param, because Snakemake compares separate params as an unnamed set."""
    return lambda wildcards: json.dumps(values(wildcards), sort_keys=True)


# Resources


def memory(wildcards, attempt, rulename):
    return attempt * needs.memory_mb(rulename, *sized(wildcards))


def minutes(wildcards, attempt, rulename):
    return attempt * needs.minutes(rulename, *sized(wildcards))


def sized(wildcards):
    return plan(wildcards), method(wildcards) if wildcards.get("method") else None


# Inputs


def history(wildcards):
    return results_lock.history(Path(config["results"], wildcards.dataset))


def rendered_faces(wildcards):
    subjects, batches = plan(wildcards).entry.get("subjects"), range(plan(wildcards).batches)
    return expand(rules.render.output.folder, subjects=subjects, batch=batches, **wildcards)


def faces_to_split(wildcards):
    checked = rules.match_scheme if plan(wildcards).scored_model else rules.ingest
    return expand(checked.output.faces, **wildcards)[0]


def shards(pattern):
    return lambda wildcards: expand(pattern, shard=range(plan(wildcards).shards), **wildcards)


def if_detected(paths):
    return lambda wildcards: paths(wildcards) if plan(wildcards).start == "detected" else []


def cached(split):
    """The method's features of one split: the job's own shard, or else all of them."""
    return lambda wildcards: expand(
        f"{OUT}/cache/{{feature}}/{{split}}-{{shard}}.h5",
        dataset=wildcards.dataset,
        feature=method(wildcards).features,
        split=split,
        shard=wildcards.get("shard") or range(plan(wildcards).shards),
    )


def cached_pyramid(wildcards):
    if wildcards.feature == "pyramid":
        return []
    return expand(rules.cache.output, **{**wildcards, "feature": "pyramid"})


def tuned_model(wildcards):
    return plan(wildcards).scored_model or expand(rules.tune.output.tuned, **wildcards)[0]


def outputs_of(dataset, *names):
    """Those of every job that these rules have on the dataset."""
    each = PLANS[dataset]
    paths = expand(
        [pattern for name in names for pattern in getattr(rules, name).output],
        dataset=dataset,
        method=each.methods,
        shard=range(each.shards),
        feature=each.features,
    )
    return sorted(set(paths))


def method_results(wildcards):
    tuning = [] if plan(wildcards).scored_model else ["tune"]
    return outputs_of(wildcards.dataset, *tuning, "evaluate", "publish")


def every_output(dataset):
    """Not the report alone, or a file that was deleted, or lost to a failed job, would stay so."""
    common = "ingest split detect frame start baseline evaluate publish report"
    further = "match_scheme" if PLANS[dataset].scored_model else "cache train grid tune"
    return outputs_of(dataset, *common.split(), *further.split())
