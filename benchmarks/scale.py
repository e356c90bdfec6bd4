"""The demo at a tenth of XM2VTS's size and at the whole, with the LBP paper's five methods."""

import shutil

from asmpipe.evaluation.claims import MARCEL_METHODS
from benchmarks.bench import Bench, table


def run(bench: Bench) -> None:
    rows = []
    for subjects in (30, 295):
        name = f"demo-{subjects}"
        config = {"methods": MARCEL_METHODS, "datasets": {"demo": {"subjects": subjects}}}
        shutil.rmtree(bench.scratch / name, ignore_errors=True)
        rendering = bench.snakemake(name, "--until", "render", **config)
        usage = bench.snakemake(name, **config)
        cache = sum(path.stat().st_size for path in (bench.scratch / name).glob("*/cache/*/*.h5"))
        peak = max(job.peak_mb for job in usage.jobs)
        rows.append((f"{12 * subjects:,}", rendering.seconds, usage.seconds, peak, cache / 1e6))
        shutil.rmtree(bench.scratch / name)
    header = "Images", "Rendering, s", "The rest, s", "Largest job, MB", "Cache, MB"
    table("`demo` up to XM2VTS's size", header, rows)
