"""Whole runs from nothing with `--cores 8`, each stage's share, and a run with nothing to do."""

from asmpipe.evaluation.claims import LE_VO_METHODS, MARCEL_METHODS
from benchmarks.bench import Bench, run_name, table
from benchmarks.processes import Job

RUNS = [
    ("demo", MARCEL_METHODS),
    ("demo", "all"),
    ("imm", MARCEL_METHODS),
    ("imm", "all"),
    ("imm-random", "all"),
]
RUNS += [("300w", "all")]


def run(bench: Bench) -> None:
    rows = []
    for dataset, methods in RUNS:
        bench.fresh_run(dataset, methods)
        usage = bench.runs[run_name(dataset, methods)]
        label = "all" if methods == "all" else "the LBP paper's five"
        rows.append((f"`{dataset}`", label, usage.seconds, _peak(usage.jobs)))
    idle = bench.snakemake(run_name("imm", "all"), dataset="imm", methods="all")
    rows.append(("`imm`, with nothing to do", "all", idle.seconds, None))
    table("Whole runs", ("Dataset", "Methods", "Seconds", "Largest job, MB"), rows)

    both = [bench.runs[run_name(dataset, "all")].jobs for dataset in ("imm", "300w")]
    stages = dict.fromkeys(job.stage for job in both[0] if job.stage != "train")
    rows = [(s, *(_cpu([j for j in jobs if j.stage == s]) for jobs in both)) for s in stages]
    for name in (*MARCEL_METHODS, *LE_VO_METHODS, "cascade"):
        own = [
            [j for j in jobs if j.stage == "train" and f"/{name}/" in j.arguments] for jobs in both
        ]
        rows.append((f"train `{name}`", *map(_cpu, own)))
    table("Stages with all methods, CPU s", ("Stage", "`imm`", "`300w`"), rows)


def _cpu(jobs: list[Job]) -> float:
    return float(sum(job.cpu_seconds for job in jobs))


def _peak(jobs: list[Job]) -> float:
    return max(job.peak_mb for job in jobs)
