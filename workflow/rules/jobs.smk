# How a job runs: its command, the params that decide when it reruns, and its resources.

import math
import shlex

from asmpipe.detect.detectors import detector_module
from asmpipe.planning import resources as needs
from asmpipe.planning.config_files import settings_file
from asmpipe.planning.contents import content_fingerprint
from asmpipe.planning.sources import PACKAGE, bundled_files, checksums
from asmpipe.planning.tools import files_of

ENVIRONMENT = str(BASE / "envs/asmpipe.yaml")
SCRIPTS = BASE / "workflow/scripts"
PYTHON = "python" if INTERNALS.uses_conda else sys.executable

# `tee` puts a failing job's cause on the terminal as well as in its log. Status 137 is SIGKILL.
JOB = (
    "({params.command} {params.settings:q} || "
    "{{ [ $? != 137 ] || echo 'asmpipe: the job was killed. Is memory short?'; false; }}) 2>&1 | "
    "tee {log:q}"
)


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


def dataset_fingerprint(wildcards):
    return content_fingerprint(plan(wildcards).inventory)


def light_faces(wildcards):
    """Folds share the faces of the light curves between them."""
    return math.ceil(config["report"]["light_faces"] / (plan(wildcards).folds or 1))


def memory(wildcards, attempt, rulename):
    return attempt * needs.memory_mb(rulename, *sized(wildcards))


def minutes(wildcards, attempt, rulename):
    return attempt * needs.minutes(rulename, *sized(wildcards))


def sized(wildcards):
    return plan(wildcards), method(wildcards) if wildcards.get("method") else None
