"""`--sdm conda`, with the environment in envs/."""

from pathlib import Path

import pytest
from workflow.harness import OTHERS, PAIR, REPOSITORY, assert_same_points, read_csv, require

pytestmark = pytest.mark.conda


def test_every_method_and_detector_runs_in_the_environment_from_the_tracked_source(fresh, finished):
    require("conda")
    changes = {"dataset": ["demo", "xm2vts"], "datasets": {"demo": {"detector": "viola-jones"}}}
    # The flag lets the hook that watches the jobs, which is all that PYTHONPATH holds, reach them.
    fresh.run(
        "--sdm",
        "conda",
        "--conda-not-block-search-path-envvars",
        "--cores",
        "2",
        watch=True,
        **changes,
    )

    summary = read_csv(fresh.folder / "results/demo/summary.csv")
    assert {row["method"] for row in summary} == set(PAIR + OTHERS)
    assert_same_points(fresh.results, finished.results, tolerance=0.01)
    jobs = fresh.watched()
    assert {"render", "detect", "train", "report"} <= {job["stage"] for job in jobs}
    for job in jobs:
        assert Path(job["prefix"]).is_relative_to(fresh.folder / ".snakemake/conda")
        libraries = [fresh.folder / path for path in job["used"] if "site-packages" in path]
        assert [path for path in libraries if not path.is_relative_to(job["prefix"])] == []
        assert str(REPOSITORY / f"workflow/scripts/{job['stage']}.py") in job["used"]
