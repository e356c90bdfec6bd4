"""`asmpipe run`: the workflow on one folder, from any directory."""

import re
import sys
from itertools import chain, count
from pathlib import Path
from typing import Any

from snakemake.utils import update_config

from asmpipe.cli.snakemake_flags import known_flags, with_profiles
from asmpipe.cli.supervise import supervise
from asmpipe.datasets.files import located
from asmpipe.errors import InputError
from asmpipe.io.formats.yaml_file import parse_yaml
from asmpipe.io.ledger import Ledger
from asmpipe.planning.config_files import PIPELINE, read_config, settings_file


def run(
    folder: Path,
    cores: str,
    methods: list[str] | None,
    from_model: Path | None,
    results: str | None,
    predictions: list[Path],
    darkened_images: bool,
    breakdown: list[str],
    folds: int | None,
    seeds: int | None,
    config: list[str],
    configfile: list[Path],
    snakemake_output: bool,
    snakemake_flags: list[str],
    **entry: str | None,
) -> int:
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder")
    defaults, known = read_config(PIPELINE / "config.yaml"), known_flags(snakemake_flags)
    name = _slug(folder.resolve().name) or "faces"
    if name in defaults["datasets"]:
        name = f"my-{name}"
    settings: dict[str, Any] = {"dataset": name, "methods": "recommended"}
    flags = _given(methods=methods, results=results, datasets={name: _dataset(folder, entry)})
    flags |= _given(
        from_model=from_model and str(located(Path(), from_model)),
        folds=folds,
        seeds=seeds,
        predictions=[str(located(Path(), path)) for path in predictions],
        report=_given(darkened_images=darkened_images, breakdown=breakdown),
    )
    for layer in (*map(read_config, configfile), *map(_assignment, config), flags):
        update_config(settings, layer)
    if settings["dataset"] != name:
        raise InputError("`asmpipe run` takes its dataset from the folder: leave out `dataset`")
    all_results = Path(known.directory, Path(str((defaults | settings)["results"])).expanduser())
    output = results_folder(all_results, name, folder)
    if output.name != name:
        print(f"{all_results / name} is another folder's. Writing to {output}", file=sys.stderr)
        settings["dataset"] = output.name
        settings["datasets"][output.name] = settings["datasets"].pop(name)

    # In a file, because Snakemake reads quotes and digits in `--config` values as syntax.
    ours = settings_file(settings, sort_keys=False).absolute()
    command = [sys.executable, "-m", "snakemake", *with_profiles(snakemake_flags)]
    command += ["--snakefile", str(PIPELINE / "Snakefile"), "--configfile", str(ours)]
    # Under a profile, `all` would limit a whole cluster to this machine's number of cores.
    command += [] if known.profile and cores == "all" else ["--cores", cores]
    command += ["--logger-asmpipe-off"] if snakemake_output else []
    return supervise(command, job_script=str(PIPELINE / "workflow/scripts/job.py"))


def results_folder(results: Path, name: str, folder: Path) -> Path:
    """The one that holds this folder's results already, or else the first that holds no other's."""
    longer = "-".join(filter(None, [_slug(folder.resolve().parent.name), name]))
    for earlier in sorted(results.glob(f"*{name}*/")):
        if Ledger(earlier).is_for(folder) and re.fullmatch(
            rf"{name}|{longer}(-\d+)?", earlier.name
        ):
            return earlier
    names = chain([name, longer], (f"{longer}-{number}" for number in count(2)))
    return next(results / each for each in names if Ledger(results / each).is_unused)


def _slug(text: str) -> str:
    return re.sub(r"[\W_]+", "-", text).strip("-")


def _dataset(folder: Path, entry: dict[str, str | None]) -> dict[str, Any]:
    """Its config block. A file may be named from here, as the shell completes it."""
    for key in ("scheme", "annotations"):
        if (name := entry[key]) and Path(name).is_file() and not (folder / name).exists():
            entry[key] = str(Path(name).resolve())
    if name := entry["split_file"]:
        entry["split_file"] = str(located(Path(), name))
    return {"kind": "folder", "root": str(folder.resolve()), **_given(**entry)}


def _given(**settings: Any) -> dict[str, Any]:
    return {key: value for key, value in settings.items() if value}


def _assignment(text: str) -> dict[str, Any]:
    """Values stay text, as with Snakemake's `--config`. The config's schema finds the numbers."""
    key, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"--config: {text!r} is not KEY=VALUE")
    nested = value.lstrip().startswith(("[", "{", "'", '"'))
    return {key: parse_yaml(value, f"--config {key}", as_text=True) if nested else value or None}
