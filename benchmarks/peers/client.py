"""Sets up a peer's environment on first use, and calls it."""

import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

REQUIREMENTS = {
    "dlib": ["dlib==20.0.1", "numpy"],
    # Later wheels do not carry the face mesh model.
    "mediapipe": ["mediapipe==0.10.14"],
    # With no dependencies, since OpenVINO's own include a package that sends telemetry.
    "yunet": ["--no-deps", "openvino==2026.5.1", "opencv-python-headless<5", "numpy"],
    "menpofit": [
        *("menpofit==0.7.1", "numpy<2", "scipy<1.14", "matplotlib<3.9", "pillow<11"),
        *("pandas<2.3", "opencv-python-headless<4.11"),
    ],
}


@contextmanager
def peer(name: str, environments: Path) -> Iterator[Callable[..., Any]]:
    """Yields `call(function, *arguments)`, for the functions of `with_<name>.py`."""
    python = environments / name / "bin" / "python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", environments / name], check=True)
    subprocess.run([python, "-m", "pip", "install", "-qq", *REQUIREMENTS[name]], check=True)
    with subprocess.Popen(
        [python, "-m", "benchmarks.peers.server", f"with_{name}"],
        cwd=Path(__file__).parents[2],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as process:

        def call(function: str, *arguments: Any) -> Any:
            assert process.stdin
            assert process.stdout
            pickle.dump((function, arguments), process.stdin, protocol=4)
            process.stdin.flush()
            return pickle.load(process.stdout)

        yield call
