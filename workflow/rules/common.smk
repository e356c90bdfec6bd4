import math
import shlex
import sys
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

BASE = Path(workflow.basedir)
if (BASE / "src" / "asmpipe").is_dir():
    sys.path.insert(0, str(BASE / "src"))

from asmpipe.detect.detectors import detector_module
from asmpipe.errors import InputError
from asmpipe.planning import resources as needs
from asmpipe.planning import results_lock
from asmpipe.planning.config_files import read_config, settings_file
from asmpipe.planning.contents import content_fingerprint
from asmpipe.planning.plan import plan_datasets
from asmpipe.planning.sources import PACKAGE, bundled_files, checksums
from asmpipe.planning.tools import files_of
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
ENVIRONMENT = str(BASE / "envs/asmpipe.yaml")
SCRIPTS = BASE / "workflow/scripts"
PYTHON = "python" if INTERNALS.uses_conda else sys.executable

# `tee` puts a failing job's cause on the terminal as well as in its log. Status 137 is SIGKILL.
JOB = (
    "({params.command} {params.settings:q} || "
    "{{ [ $? != 137 ] || echo 'asmpipe: the job was killed. Is memory short?'; false; }}) 2>&1 | "
    "tee {log:q}"
)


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
    # Snakemake records the new params of a failed job too, and misses its output only when a later
    # job needs it. Without this mark, the next run would take the old results for current.
    for job in jobs:
        INTERNALS.mark_incomplete(job)


# Params


def command(script):
    """The script, on the rule's named files. Those named `tracked…` are not passed to it."""

    def call(wildcards, input, output, threads):
        files = [
            f"{name}={path}"
            for name, paths in (*input.items(), *output.items())
            for path in ([paths] if isinstance(paths, str) else paths)
            if not name.startswith("tracked")
        ]
        return shlex.join(map(str, [PYTHON, SCRIPTS / "job.py", PACKAGE, script, threads, *files]))

    return call


def sources(script, loaded_by_name=lambda wildcards: []):
    """The checksums of the script, of all that it imports, and of what `loaded_by_name` adds."""
    own = SCRIPTS / "job.py", SCRIPTS / f"{script}.py"
    return lambda wildcards: checksums(*own, *loaded_by_name(wildcards))


def method_modules(wildcards):
    return method(wildcards).modules


def every_method_module(wildcards):
    return [module for each in plan(wildcards).methods.values() for module in each.modules]


def feature_module(wildcards):
    return [f"asmpipe.features.{wildcards.feature}"]


def detector_sources(wildcards):
    name = detector_module(plan(wildcards).detector)
    return [name, *bundled_files(name)]


def scored_model_sources(wildcards):
    return [*every_method_module(wildcards), plan(wildcards).scored_model]


def split_file(wildcards):
    return list(filter(None, [plan(wildcards).split_file]))


def report_sources(wildcards):
    predictions = [file for source in plan(wildcards).tools.values() for file in files_of(source)]
    templates = sorted(PACKAGE.glob("report/templates/[!.]*[!~]"))
    return [*every_method_module(wildcards), *templates, *predictions]


def settings(values):
    """The script's other arguments, in a file whose name changes with any of them."""
    return lambda wildcards: str(settings_file(values(wildcards)))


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
    if plan(wildcards).repeat_of:
        return f"{WORK}/faces.h5".format(dataset=origin(wildcards))
    checked = rules.match_scheme if plan(wildcards).scored_model else rules.ingest
    return expand(checked.output.faces, **wildcards)[0]


def shards(pattern):
    return lambda w: expand(pattern, **{**w, "shard": range(plan(w).shards)})


def detections(wildcards):
    return every(origin(wildcards), rules.detect.output.detections)


def if_detecting(paths):
    return lambda w: paths(w) if plan(w).start == "detected" and not plan(w).repeat_of else []


def shared_boxes(wildcards):
    repeated = plan(wildcards).repeat_of
    return f"{WORK}/boxed.h5".format(dataset=repeated) if repeated else []


def tested(pattern, all_seeds=False):
    """From each run whose models are tested, for the job's own method or else for all."""

    def paths(wildcards):
        own = plan(wildcards)
        paths = expand(
            pattern,
            dataset=[each.name for each in own.testers if all_seeds or each.seed == own.seed],
            method=wildcards.get("method") or own.methods,
            shard=range(own.shards),
        )
        return list(dict.fromkeys(paths))

    return paths


def cached_features(wildcards):
    """The method's features: the job's own shard, or else all of them."""
    return expand(
        rules.cache.output.cache,
        dataset=origin(wildcards),
        feature=method(wildcards).features,
        shard=wildcards.get("shard") or range(plan(wildcards).shards),
    )


def cached_pyramid(wildcards):
    if wildcards.feature == "pyramid":
        return []
    return expand(rules.cache.output.cache, **{**wildcards, "feature": "pyramid"})


def tuned_model(wildcards):
    return plan(wildcards).scored_model or expand(rules.tune.output.tuned, **wildcards)[0]


def every(dataset, *patterns):
    """These outputs of every job on the dataset, with the methods in their order."""
    each = WITH_REPEATS[dataset]
    paths = expand(
        list(patterns),
        dataset=dataset,
        method=each.methods,
        shard=range(each.shards),
        feature=each.features,
    )
    return list(dict.fromkeys(paths))


def every_grid(wildcards):
    return [] if plan(wildcards).scored_model else every(wildcards.dataset, rules.tune.output.cells)


def every_output(dataset):
    """Not the report alone, or a file that was deleted, or lost to a failed job, would stay so."""
    own = PLANS[dataset]
    fitting = "split calibrate_boxes start" + " train grid tune" * (not own.scored_model)
    once = "ingest detect publish report " + ("match_scheme" if own.scored_model else "cache")
    stages = [(dataset, f"{once} {fitting}")]
    stages += [(each.name, f"{fitting} baseline evaluate") for each in own.testers]
    return [
        path
        for each, names in stages
        for name in names.split()
        for path in every(each, *getattr(rules, name).output)
    ]
