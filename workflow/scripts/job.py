"""Run one rule's script: job.py PACKAGE RULE THREADS NAME=PATH... SETTINGS_FILE

The script's `main` gets the named paths, and the settings in the file, as keyword arguments.
"""

import json
import os
import sys
from collections.abc import Callable, Iterable
from importlib import import_module, util
from pathlib import Path
from typing import Any, get_type_hints

THREAD_LIMITS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "OPENCV_FOR_THREADS_NUM",
)


def import_package(folder: Path) -> Any:
    """From the source that the rules track, even where another copy is installed."""
    spec = util.spec_from_file_location("asmpipe", folder / "__init__.py")
    assert spec is not None
    assert spec.loader is not None
    sys.modules["asmpipe"] = package = util.module_from_spec(spec)
    spec.loader.exec_module(package)
    return package


def named_paths(script: Callable[..., None], words: Iterable[str]) -> dict[str, Any]:
    """A parameter annotated `list[Path]` collects every path of its name, and may get none."""
    hints = get_type_hints(script)
    paths: dict[str, Any] = {name: [] for name in hints if hints[name] == list[Path]}
    for name, _, path in (word.partition("=") for word in words):
        paths[name] = [*paths[name], Path(path)] if hints[name] == list[Path] else Path(path)
    return paths


def main(package: str, rule: str, threads: str, *words: str) -> None:
    # Set before the libraries load. Snakemake does so for some of them, and only locally.
    os.environ.update(dict.fromkeys(THREAD_LIMITS, threads))
    asmpipe = import_package(Path(package))
    from asmpipe.startup import importing

    try:
        with importing():
            script = import_module(rule).main
        script(**named_paths(script, words[:-1]), **json.loads(Path(words[-1]).read_bytes()))
    except (asmpipe.InputError, OSError) as error:
        sys.exit(f"asmpipe {rule}: {error}")
    except SystemError as error:
        # h5py can wrap a full disk's OSError in one of these.
        if not isinstance(error.__cause__, OSError):
            raise
        sys.exit(f"asmpipe {rule}: {error.__cause__}")


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
