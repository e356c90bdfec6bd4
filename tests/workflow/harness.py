"""Real Snakemake runs on a few generated faces."""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

REPOSITORY = Path(__file__).resolve().parents[2]
WORKFLOW = ("Snakefile", "config.yaml", "workflow", "envs", "profiles", "src")
WITH_HOOKS = os.pathsep.join(
    filter(None, [str(Path(__file__).with_name("hooks")), os.environ.get("PYTHONPATH")])
)
PAIR = ("asm", "lbp-divided")
OTHERS = ("elbp", "lbp-profile", "lbp-square", "asm-2d", "mlp-asm", "asm-svm", "cascade")
AAMS = ("aam", "lbp-aam")
OTHERS += (*AAMS, "asm-hierarchical", "cascade-tuned")
LOGS = ".snakemake/log/*.log"
SPLITS = ("evaluation", "test", "darkened")


def small_config(data):
    """With `methods: all`, the generated `xm2vts` runs PAIR, and `demo` runs the rest too."""
    blocks = {name: {"search": {"L": 1, "n_s": [2, 3]}} for name in PAIR + OTHERS}
    blocks["cascade"] = {"train": {"min_crops": 200, "epochs": 1}, "search": {"restarts": 0}}
    few_crops = {"spans": [96], "crops_per_face": 1, "min_crops": 100, "max_crops": 100}
    blocks["cascade-tuned"] = {"train": few_crops, "search": {"restarts": 0}}
    for name in ("mlp-asm", "asm-svm", "asm-hierarchical"):
        blocks[name] = {"train": {"negatives": 30, "levels": 1}, "search": {"L": 0, "n_s": 3}}
    blocks |= {name: {"train": {"finest": 2}, "search": {"L": 2}} for name in AAMS}
    for name in OTHERS:
        blocks[name]["datasets"] = ["demo"]
    return {
        "dataset": "xm2vts",
        "data": str(data),
        "min_face": 100,
        "report": {"bootstrap": 100, "light_faces": 4},
        "datasets": {"demo": {"subjects": 3}},
        "method_settings": blocks,
    }


def merged(config, changes):
    both = (key for key in changes if isinstance(config.get(key), dict))
    return config | changes | {key: merged(config[key], changes[key]) for key in both}


def copy_workflow(target, names=WORKFLOW):
    """With the compiled kernels, which stay valid."""
    for name in names:
        copy = shutil.copytree if (REPOSITORY / name).is_dir() else shutil.copy2
        copy(REPOSITORY / name, target / name)


def require(*programs):
    missing = [program for program in programs if not shutil.which(program)]
    assert not missing, f"these tests need {', '.join(missing)} on PATH"


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def read_points(path):
    """By the image's file name."""
    return {
        Path(row["image"]).name: [
            float(row[k] or "nan") for k in row if re.fullmatch(r"[xy]\d+", k)
        ]
        for row in read_csv(path)
    }


def assert_same_points(one, other, methods=PAIR, tolerance=0.0):
    """Of two datasets' results folders."""
    for name in (f"predictions/{method}/{split}.csv" for method in methods for split in SPLITS):
        ours, theirs = read_points(one / name), read_points(other / name)
        assert list(ours) == list(theirs)
        assert np.isfinite(list(ours.values())).any() or name.endswith("darkened.csv")
        np.testing.assert_allclose(list(ours.values()), list(theirs.values()), 0, tolerance)


@dataclass
class Outcome:
    status: int
    terminal: str
    log: str  # Snakemake's own, which a dry run prints and does not keep

    @property
    def jobs(self):
        """Those that started, or would: `rule`, or `rule:method` or `rule:feature`."""
        jobs, log = set(), self.log or self.terminal
        for rule, block in re.findall(r"^(?:local)?rule (\w+):\n((?: .*\n)+)", log, re.M):
            detail = re.findall(r"wildcards: .*(?:method|feature)=([\w-]+)", block)
            jobs.add(":".join([rule, *detail]))
        return jobs - {"all"}


def execute(command, folder, environment=None, succeeds=True):
    earlier = set(Path(folder).glob(LOGS))
    # In a session of its own, so that killing its process group spares pytest.
    done = subprocess.run(
        list(map(str, command)),
        cwd=folder,
        env=os.environ | (environment or {}),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        start_new_session=True,
        timeout=1200,
    )
    assert (done.returncode == 0) == succeeds, done.stdout
    logs = set(Path(folder).glob(LOGS)) - earlier
    return Outcome(done.returncode, done.stdout, "".join(log.read_text("utf-8") for log in logs))


@dataclass
class Project:
    """A working directory, and the workflow that runs in it."""

    folder: Path
    config: dict
    workflow: Path = REPOSITORY
    prefix: list = field(default_factory=list)  # of each command

    @property
    def results(self):
        return self.folder / "results/xm2vts"

    def run(self, *arguments, succeeds=True, fault=None, watch=False, **changes):
        """`changes` to the config last for this run. A `fault`, (stage, kind), strikes once."""
        (self.folder / "test.json").write_text(json.dumps(merged(self.config, changes)))
        environment = {"PYTHONPATH": WITH_HOOKS}
        if fault:
            (self.folder / "fault-happened").unlink(missing_ok=True)
            environment |= {"TEST_FAILING_STAGE": fault[0], "TEST_FAULT": fault[1]}
        if watch:
            (self.folder / "watched").mkdir(exist_ok=True)
            environment["TEST_WATCH"] = str(self.folder / "watched")
        command = [*self.prefix, sys.executable, "-m", "snakemake", *arguments]
        command += ["--snakefile", self.workflow / "Snakefile", "--configfile", "test.json"]
        command += [] if {"--cores", "--profile"} & set(arguments) else ["--cores", "1"]
        return execute(command, self.folder, environment, succeeds)

    def edit(self, name):
        """Change a file in this project's own copy of the package, or a rule's script."""
        with (self.folder / ("workflow" if "scripts/" in name else "src/asmpipe") / name).open(
            "ab"
        ) as file:
            file.write(b"\n")

    def pending(self, **changes):
        return self.run("--dry-run", **changes).jobs

    def watched(self):
        return [json.loads(path.read_bytes()) for path in self.folder.glob("watched/*.json")]
