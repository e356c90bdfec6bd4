"""python -m benchmarks DATA [--only SUITE ...]: prints the tables of docs/benchmarks.md."""

import argparse
import os
import platform
import sys
import traceback
from importlib import import_module
from pathlib import Path

from workflow.scripts.job import THREAD_LIMITS

SUITES = (
    "hard",
    "video",
    "workflow",
    "search",
    "appearance",
    "cascade",
    "tuning",
    "detection",
    "interfaces",
    "formats",
    "large",
    "scale",
)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    add = parser.add_argument
    add("data", type=Path, help="the folder that holds the datasets")
    add("--only", nargs="+", choices=SUITES, default=SUITES)
    add("--scratch", type=Path, default="results/benchmarks", help="needs 10 GB")
    add("--peers", type=Path, default="benchmarks/.peers", help="for the peers' environments")
    add("--dlib-model", type=Path, default="/usr/share/dlib/shape_predictor_68_face_landmarks.dat")
    add(
        "--peer-weights", type=Path, default="benchmarks/.peers", help="YuNet's and MobileFaceNet's"
    )
    options = vars(parser.parse_args())
    suites = options.pop("only")
    # Before any library loads, here or in a peer.
    os.environ.update(dict.fromkeys(THREAD_LIMITS, "1"))
    bench = import_module("benchmarks.bench").Bench(**{k: v.absolute() for k, v in options.items()})
    bench.scratch.mkdir(parents=True, exist_ok=True)
    print(f"Python {platform.python_version()} on {os.cpu_count()} {platform.machine()} cores")
    failed = []
    for suite in suites:
        try:
            import_module(f"benchmarks.{suite}").run(bench)
        except Exception:  # such as a peer that is missing, which must not cost the other suites
            traceback.print_exc()
            failed.append(suite)
    if failed:
        sys.exit(f"These suites failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
