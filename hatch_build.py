"""Compiles the kernels of `locate` and `track` at install time, so that a first call starts soon.

The machine code suits the processor and the numba that built it. Any other compiles on first use.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

NEEDED = re.compile(r"(h5py|numba|numpy|opencv|pillow|scipy)\b")  # of the project's dependencies


class Precompile(BuildHookInterface):
    def dependencies(self) -> list[str]:
        return list(filter(NEEDED.match, self.metadata.core.dependencies))

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        source = Path(self.root, "src")
        target = source / "asmpipe" / "compiled"
        shutil.rmtree(target, ignore_errors=True)
        path = os.pathsep.join(filter(None, [str(source), os.environ.get("PYTHONPATH")]))
        with tempfile.TemporaryDirectory() as cache:
            environment = os.environ | {"NUMBA_CACHE_DIR": cache, "PYTHONPATH": path}
            subprocess.run([sys.executable, "-B", __file__], env=environment, check=True)
            target.mkdir()
            for file in Path(cache).glob("*/*.nb[ic]"):
                shutil.copy(file, target)
        build_data["artifacts"].append("/src/asmpipe/compiled")


def use_the_kernels() -> None:
    import asmpipe
    from asmpipe.datasets.demo.render import render_face

    model, (photo, _) = asmpipe.load_model(), render_face("000", 1)
    [face] = model.locate(photo)
    _ = face.pose, face.eye_openness, asmpipe.align(photo, face)
    tracker = model.tracker()
    for frame in (photo, photo, photo, photo // 30, photo // 30, photo // 30):
        tracker.update(frame)


if __name__ == "__main__":
    use_the_kernels()
