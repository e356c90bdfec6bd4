"""What every job does around its stage."""

import os
import sys
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

from asmpipe.errors import InputError

THREAD_LIMITS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "OPENCV_FOR_THREADS_NUM",
)


def run_stage(
    stage: str, threads: int, files: Mapping[str, str | list[str]], settings: Mapping[str, Any]
) -> None:
    # Set before the libraries load. Snakemake does so for some of them, and only locally.
    os.environ.update(dict.fromkeys(THREAD_LIMITS, str(threads)))
    paths = {
        name: Path(value) if isinstance(value, str) else list(map(Path, value))
        for name, value in files.items()
    }
    try:
        import_module(f"asmpipe.stages.{stage}").run(**paths, **settings)
    except (InputError, OSError) as error:
        sys.exit(f"asmpipe {stage}: {error}")
    except SystemError as error:
        # h5py can wrap a full disk's OSError in one of these.
        if not isinstance(error.__cause__, OSError):
            raise
        sys.exit(f"asmpipe {stage}: {error.__cause__}")
