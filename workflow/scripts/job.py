"""Run one stage: job.py PACKAGE STAGE THREADS FILES SETTINGS, the last two as JSON."""

import json
import sys
from importlib import import_module, util
from pathlib import Path


def main(package: str, stage: str, threads: str, files: str, settings: str) -> None:
    # From the source that the rules track, even where another copy is installed.
    spec = util.spec_from_file_location("asmpipe", Path(package, "__init__.py"))
    assert spec is not None
    assert spec.loader is not None
    sys.modules["asmpipe"] = util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["asmpipe"])
    run_stage = import_module("asmpipe.stages.job").run_stage
    run_stage(stage, int(threads), json.loads(files), json.loads(settings))


if __name__ == "__main__":
    main(*sys.argv[1:])
