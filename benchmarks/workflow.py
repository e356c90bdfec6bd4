"""Whole runs from nothing on every core, each stage's share, and a run with nothing to do."""

from asmpipe.evaluation.claims import LE_VO_METHODS, MARCEL_METHODS
from benchmarks.bench import Bench, run_name, table
from benchmarks.processes import Job

PAPERS = (*MARCEL_METHODS, *LE_VO_METHODS)
METHODS = {"the LBP paper's five": MARCEL_METHODS, "the papers' eight": PAPERS, "all": "all"}
RUNS = [
    ("demo", "the LBP paper's five", None),
    ("demo", "all", None),
    ("imm", "all", None),
    ("imm", "the papers' eight", 5),
    ("imm-random", "all", None),
    ("300w", "all", None),
]


def run(bench: Bench) -> None:
    rows = []
    for dataset, methods, folds in RUNS:
        bench.fresh_run(dataset, METHODS[methods], folds)
        usage = bench.runs[run_name(dataset, METHODS[methods], folds)]
        label = f"`{dataset}`" + f", {folds} folds" * bool(folds)
        rows.append((label, methods, usage.seconds, _peak(usage.jobs)))
    idle = bench.snakemake(run_name("imm", "all"), dataset="imm", methods="all")
    rows.append(("`imm`, with nothing to do", "all", idle.seconds, None))
    table("Whole runs", ("Dataset", "Methods", "Seconds", "Largest job, MB"), rows)

    both = [bench.runs[run_name(dataset, "all")].jobs for dataset in ("imm", "300w")]
    stages = dict.fromkeys(job.stage for job in both[0] if job.stage != "train")
    rows = [(s, *(_cpu([j for j in jobs if j.stage == s]) for jobs in both)) for s in stages]
    for name in (*PAPERS, "aam", "lbp-aam", "asm-hierarchical", "cascade"):
        own = [
            [j for j in jobs if j.stage == "train" and f"/{name}/" in j.arguments] for jobs in both
        ]
        rows.append((f"train `{name}`", *map(_cpu, own)))
    table("Stages with all methods, CPU s", ("Stage", "`imm`", "`300w`"), rows)


def _cpu(jobs: list[Job]) -> float:
    return float(sum(job.cpu_seconds for job in jobs))


def _peak(jobs: list[Job]) -> float:
    return max(job.peak_mb for job in jobs)
