"""`asmpipe run`: the workflow on one folder, from any directory."""

import argparse
import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

import yaml
from snakemake.cli import parse_config
from snakemake.utils import update_config

from asmpipe.errors import InputError
from asmpipe.io.atomic import write_text
from asmpipe.planning.sources import PACKAGE

DEFAULT_METHODS = ["cascade", "lbp-divided", "asm"]
# A wheel carries the workflow inside the package. In a checkout it stands beside `src`.
PIPELINE = PACKAGE / "pipeline" if (PACKAGE / "pipeline").is_dir() else PACKAGE.parents[1]
CLUSTER_PROFILES = ("profiles/slurm", "profiles/generic")


def run(
    folder: Path,
    cores: str,
    methods: list[str] | None,
    results: str | None,
    config: list[str],
    configfile: list[Path],
    snakemake_flags: list[str],
    **entry: str | None,
) -> int:
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder")
    defaults = _read(PIPELINE / "config.yaml")
    name = re.sub(r"[\W_]+", "-", folder.resolve().name).strip("-") or "faces"
    if name in defaults["datasets"]:
        name = f"my-{name}"
    settings = _merged(
        {"dataset": name, "methods": DEFAULT_METHODS},
        *map(_read, configfile),
        _parsed(config),
        _given(methods=methods, results=results, datasets={name: _dataset(folder, entry)}),
    )
    if settings["dataset"] != name:
        raise InputError("`asmpipe run` takes its dataset from the folder: leave out `dataset`")
    # In a file, because Snakemake reads quotes and digits in `--config` values as syntax.
    ours = Path(".snakemake", f"asmpipe-{name}.json").absolute()
    write_text(ours, json.dumps(settings, default=str))

    known = _known_flags(snakemake_flags)
    results_folder = Path(str((defaults | settings)["results"])).expanduser()
    output = Path(known.directory, results_folder, name)
    summary = output / "summary.txt"
    before = _written(summary)
    command = [sys.executable, "-m", "snakemake", *map(_with_packaged_profile, snakemake_flags)]
    command += ["--snakefile", str(PIPELINE / "Snakefile"), "--configfile", str(ours)]
    # Under a profile, `all` would limit a whole cluster to this machine's number of cores.
    command += [] if known.profile and cores == "all" else ["--cores", cores]
    command += [] if snakemake_flags else ["--quiet", "rules", "host"]
    status = subprocess.run(command, check=False).returncode
    # A flag such as --dry-run can succeed and leave an outdated summary.
    if status == 0 and (_written(summary) != before or not snakemake_flags):
        table, _, best = summary.read_text(encoding="utf-8").rpartition("Best model: ")
        print(f"\n{table}Report: {output / 'report.html'}\nBest model: {output / best.strip()}")
    return status


def _dataset(folder: Path, entry: dict[str, str | None]) -> dict[str, Any]:
    """Its config block. A file may be named from here, as the shell completes it."""
    for key in ("scheme", "annotations"):
        if (name := entry[key]) and Path(name).is_file() and not (folder / name).exists():
            entry[key] = str(Path(name).resolve())
    return {"kind": "folder", "root": str(folder.resolve()), **_given(**entry)}


def _given(**settings: Any) -> dict[str, Any]:
    return {key: value for key, value in settings.items() if value}


def _read(path: Path) -> dict[str, Any]:
    try:
        return dict(yaml.safe_load(path.read_bytes()) or {})
    except (yaml.YAMLError, TypeError, ValueError) as error:
        raise InputError(f"{path}: not a YAML mapping of settings ({error})") from error


def _parsed(assignments: list[str]) -> dict[str, Any]:
    try:
        return parse_config(assignments)
    except ValueError as error:
        raise InputError(f"--config: {error}") from error


def _merged(*layers: dict[str, Any]) -> dict[str, Any]:
    """Each overrides those before it."""
    merged: dict[str, Any] = {}
    for layer in layers:
        update_config(merged, layer)
    return merged


def _known_flags(flags: list[str]) -> argparse.Namespace:
    """Those of Snakemake's that matter here too."""
    parser = argparse.ArgumentParser(prog="asmpipe run", add_help=False, allow_abbrev=False)
    parser.add_argument("-d", "--directory", default="")
    parser.add_argument("--profile")
    return parser.parse_known_args(flags)[0]


def _with_packaged_profile(flag: str) -> str:
    return str(PIPELINE / flag) if flag in CLUSTER_PROFILES and not Path(flag).exists() else flag


def _written(path: Path) -> int | None:
    return path.stat().st_mtime_ns if path.exists() else None
