"""`asmpipe run`: the workflow on one folder, from any directory."""

import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

import yaml

from asmpipe.errors import InputError
from asmpipe.planning.sources import PACKAGE
from asmpipe.store import write_text

DEFAULT_METHODS = ["cascade", "lbp-divided", "asm"]
# A wheel carries the workflow inside the package. In a checkout it stands beside `src`.
PIPELINE = PACKAGE / "pipeline" if (PACKAGE / "pipeline").is_dir() else PACKAGE.parents[1]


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
    name = re.sub(r"[^A-Za-z0-9]+", "-", folder.resolve().name).strip("-") or "faces"
    if name in defaults["datasets"]:
        name = f"my-{name}"
    if entry["scheme"] and Path(entry["scheme"]).is_file():
        entry["scheme"] = str(Path(entry["scheme"]).resolve())
    dataset = {"kind": "folder", "root": str(folder.resolve())}
    dataset |= {key: value for key, value in entry.items() if value}
    ours = Path(".snakemake", f"asmpipe-{name}.json").absolute()
    settings = {"dataset": name, "datasets": {name: dataset}, "methods": DEFAULT_METHODS}
    write_text(ours, json.dumps(settings))

    overrides = [*config, *([f"methods={json.dumps(methods)}"] if methods else [])]
    overrides += [f"results={json.dumps(results, ensure_ascii=False)}"] if results else []
    output = Path(_results_folder([defaults, *map(_read, configfile)], overrides), name)
    summary = output / "summary.txt"
    before = _written(summary)
    command = [sys.executable, "-m", "snakemake", *snakemake_flags]
    command += ["--snakefile", str(PIPELINE / "Snakefile"), "--cores", cores]
    command += ["--configfile", str(ours), *map(str, configfile)]
    command += ["--config", *overrides] if overrides else []
    command += [] if snakemake_flags else ["--quiet", "rules", "host"]
    status = subprocess.run(command, check=False).returncode
    # A flag such as --dry-run can succeed and leave an outdated summary.
    if status == 0 and (_written(summary) != before or not snakemake_flags):
        table, _, best = summary.read_text(encoding="utf-8").rpartition("Best model: ")
        print(f"\n{table}Report: {output / 'report.html'}\nBest model: {output / best.strip()}")
    return status


def _read(path: Path) -> dict[str, Any]:
    try:
        return dict(yaml.safe_load(path.read_bytes()) or {})
    except (yaml.YAMLError, TypeError, ValueError) as error:
        raise InputError(f"{path}: not a YAML mapping of settings ({error})") from error


def _results_folder(files: list[dict[str, Any]], overrides: list[str]) -> str:
    """The last word on `results`, as Snakemake will read it."""
    chosen = [str(file["results"]) for file in files if "results" in file]
    chosen += [
        yaml.load(item.partition("=")[2], yaml.BaseLoader)
        for item in overrides
        if item.startswith("results=")
    ]
    return chosen[-1]


def _written(path: Path) -> int | None:
    return path.stat().st_mtime_ns if path.exists() else None
