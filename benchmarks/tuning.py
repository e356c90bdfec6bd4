"""Models from a few dozen images: on IMM's own points, on 50 HELEN faces, and on fly wings."""

import shutil
import sys
from pathlib import Path

import pandas as pd

from benchmarks.bench import Bench, dataset_of, table
from benchmarks.processes import Usage, measure
from bundle.sets import is_set_aside

CASCADES = ["cascade", "cascade-tuned"]
HEADER = "Data", "Method", "Test, px", "Darkened, px", "Test, %", "Training, CPU s"


def run(bench: Bench) -> None:
    rows = []
    for name in ("imm-120", "imm-30", "few"):
        shutil.rmtree(bench.scratch / name, ignore_errors=True)
    usage = bench.snakemake("imm-120", dataset="imm", methods=CASCADES)
    rows += _rows("IMM, 120 training images", bench.scratch / "imm-120/imm", usage)
    given = {"imm": {"split_file": str(_first_30(bench, bench.scratch / "imm-120/imm"))}}
    usage = bench.snakemake("imm-30", dataset="imm", methods=CASCADES, datasets=given)
    rows += _rows("IMM, the first 30", bench.scratch / "imm-30/imm", usage)

    def folds(folder: Path, *flags: str) -> tuple[Path, Usage]:
        command = sys.executable, "-m", "asmpipe", "run", folder, "--folds", 4, "--results", "few"
        return bench.scratch / "few" / folder.name, measure(*command, *flags, cwd=bench.scratch)

    helen = folds(_unseen_helen(bench), "--methods", "cascade-tuned", "bundled")
    rows += _rows("50 HELEN faces, four folds", *helen)
    rows += _rows("58 wings, four folds", *folds(bench.data / "wings"))
    table("From a few dozen images", HEADER, rows)


def _first_30(bench: Bench, results: Path) -> Path:
    dataset = dataset_of(results)
    rows = [*dataset.rows("train")[:30], *dataset.rows("evaluation"), *dataset.rows("test")]
    chosen = [(dataset.faces[row].image, dataset.faces[row].split) for row in rows]
    path = bench.scratch / "imm-30.csv"
    pd.DataFrame(chosen, columns=["image", "split"]).to_csv(path, index=False)
    return path


def _unseen_helen(bench: Bench) -> Path:
    """Faces that the bundled model did not train on."""
    (folder := bench.scratch / "helen").mkdir(exist_ok=True)
    images = sorted((bench.data / "300w/helen/trainset").glob("*.jpg"))
    for image in [each for each in images if is_set_aside(each.stem.split("_")[0])][:50]:
        for file in (image, image.with_suffix(".pts")):
            shutil.copyfile(file, folder / file.name)
    return folder


def _rows(title: str, results: Path, usage: Usage) -> list[tuple]:
    summary = pd.read_csv(results / "summary.csv").drop_duplicates(["method", "split"])
    summary, rows = summary.set_index(["method", "split"]), []
    for method in summary.index.unique("method"):
        if method in (*CASCADES, "bundled"):
            test, dark = (summary.loc[method, split] for split in ("test", "darkened"))
            jobs = [job for job in usage.jobs if f"{results.name}/work/{method}/" in job.arguments]
            seconds = sum(job.cpu_seconds for job in jobs if job.stage in ("train", "grid", "tune"))
            errors = test.mean_error_px, dark.mean_error_px, test.relative_error
            rows.append((title, f"`{method}`", *errors, float(seconds)))
    return rows
