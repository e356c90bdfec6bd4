import json
import sys
from pathlib import Path

from snakemake.settings.types import DeploymentMethod

BASE = Path(workflow.basedir)
if (BASE / "src" / "asmpipe").is_dir():
    sys.path.insert(0, str(BASE / "src"))

from asmpipe.detect.detectors import detector_module
from asmpipe.errors import InputError
from asmpipe.planning import resources as needs
from asmpipe.planning.plan import plan_datasets
from asmpipe.planning.sources import PACKAGE, source_files

try:
    PLANS = plan_datasets(config, BASE / "workflow/schemas/config.schema.yaml")
except InputError as error:
    raise WorkflowError(str(error)) from None

OUT = Path(config["results"], "{dataset}").as_posix()
WORK = OUT + "/work"
LOGS = OUT + "/logs"
ENVIRONMENT = str(BASE / "envs/asmpipe.yaml")
SCRIPT = str(BASE / "workflow/scripts/job.py")
IN_CONDA = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
PYTHON = "python" if IN_CONDA else sys.executable

# `tee` puts a failing job's cause on the terminal as well as in its log.
JOB = (
    "{PYTHON:q} {SCRIPT:q} {PACKAGE:q} {params.stage} {threads} {params.files:q} "
    "{params.settings:q} 2>&1 | tee {log:q}"
)


wildcard_constraints:
    dataset="|".join(PLANS),
    method=r"[a-z0-9][a-z0-9-]*",
    feature=r"[a-z0-9_]+",
    shard=r"\d+",


def plan(wildcards):
    return PLANS[wildcards.dataset]


def method(wildcards):
    return plan(wildcards).methods[wildcards.method]


def code(stage, loaded_by_name=lambda wildcards: []):
    """The source that a job runs. Snakemake compares inputs this small by checksum."""
    modules = ["asmpipe.stages.job", f"asmpipe.stages.{stage}"]
    return lambda wildcards: [SCRIPT, *source_files(*modules, *loaded_by_name(wildcards))]


def method_code(stage):
    return code(stage, lambda wildcards: method(wildcards).modules)


def settings(values):
    """One JSON param, because Snakemake compares separate params as an unnamed set."""
    return lambda wildcards: json.dumps(values(wildcards), sort_keys=True)


def files(wildcards, input, output):
    """The stage's path arguments. Names that begin with `tracked` only order and rerun jobs."""
    named = {**dict(input.items()), **dict(output.items())}
    return json.dumps({name: path for name, path in named.items() if not name.startswith("tracked")})


def shards(pattern):
    return lambda wildcards: expand(pattern, shard=range(plan(wildcards).shards), **wildcards)


def cached(split):
    """The method's features of one split: the job's own shard, or else all of them."""
    return lambda wildcards: expand(
        OUT + "/cache/{feature}/{split}-{shard}.h5",
        dataset=wildcards.dataset,
        feature=method(wildcards).features,
        split=split,
        shard=wildcards.get("shard") or range(plan(wildcards).shards),
    )


def memory(stage):
    return lambda wildcards, attempt: attempt * needs.memory_mb(stage, *sized(wildcards))


def minutes(stage):
    return lambda wildcards, attempt: attempt * needs.minutes(stage, *sized(wildcards))


def sized(wildcards):
    return plan(wildcards), method(wildcards) if wildcards.get("method") else None


def rendered_faces(wildcards):
    if plan(wildcards).entry["kind"] != "demo":
        return []
    count = plan(wildcards).shards
    return expand(rules.render.output.folder, count=count, shard=range(count), **wildcards)


def if_detected(paths):
    return lambda wildcards: paths(wildcards) if plan(wildcards).start == "detected" else []


def cached_pyramid(wildcards):
    if wildcards.feature == "pyramid":
        return []
    return expand(rules.cache.output, **{**wildcards, "feature": "pyramid"})


def detector_weights(wildcards):
    return [PACKAGE / "bundled/detector.h5"] if plan(wildcards).detector == "mct" else []


def tuned_model(wildcards):
    return plan(wildcards).scored_model or expand(rules.tune.output.tuned, **wildcards)[0]


def method_outputs(wildcards):
    patterns = [rules.publish.output.model, *rules.publish.output.predictions]
    if not plan(wildcards).scored_model:
        patterns += [rules.tune.output.cells, rules.tune.output.table]
    names = list(plan(wildcards).methods)
    every_shard = range(plan(wildcards).shards)
    return expand(patterns, method=names, **wildcards) + expand(
        rules.evaluate.output.fits, method=names, shard=every_shard, **wildcards
    )
