"""Writes `files/` with the released code. Today's code must never be used for this.

git worktree add ../released 7e19686
PYTHONPATH=../released/src python tests/released/write_files.py
"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import yaml
from asmpipe.data.demo.render import render_face
from asmpipe.data.formats.pts import format_pts
from PIL import Image

import asmpipe

FILES = Path(__file__).parent / "files"

# A few of XM2VTS's points, few levels and short profiles keep the files small.
POINTS = [1, 4, 7, 10, 13, 27, 29, 34, 32, 48, 51, 54, 57]
SCHEME = {
    "contours": [
        {"part": "jaw", "points": "0-4"},
        {"part": "eyes", "points": "5-8"},
        {"part": "mouth", "points": "9-12", "closed": True},
    ],
    "eyes": [[5, 6], [7, 8]],
}
PROFILE = {"train": {"levels": 3, "half_length": 5}, "search": {"L": 2, "n_s": 3}}
WINDOW = {"levels": 3, "half_length": 3}
SETTINGS = {
    **dict.fromkeys(["asm", "elbp", "lbp-profile", "lbp-square", "lbp-divided"], PROFILE),
    "asm-2d": {"train": WINDOW | {"rank": 5}, "search": {"L": 2, "n_s": 2}},
    "mlp-asm": {"train": WINDOW | {"hidden": 5, "negatives": 200}, "search": {"L": 2, "n_s": 2}},
    "asm-svm": {"train": WINDOW | {"rank": 5, "negatives": 200}, "search": {"L": 2, "n_s": 4}},
    "cascade": {
        "train": {"spans": [38, 64], "min_crops": 2000, "max_crops": 2000},
        "search": {"restarts": 1},
    },
}
# On each face, on the small one with a box that is not square, and over the picture's corner.
BOXES = [(22, 40, 165, 165), (246.5, 42.25, 78, 84), (-20, -10, 120, 120)]


def portrait(subject, session):
    image, points = render_face(f"{subject:03}", session)
    return Image.fromarray(image).convert("L"), points[POINTS]


def train(folder):
    (folder / "faces").mkdir()
    (folder / "faces/scheme.yaml").write_text(yaml.safe_dump(SCHEME))
    for subject in range(20):
        for session in (1, 2):
            image, points = portrait(subject, session)
            image.save(folder / f"faces/s{subject}_{session}.jpg")
            (folder / f"faces/s{subject}_{session}.pts").write_text(format_pts(points))
    (folder / "small.yaml").write_text(yaml.safe_dump({"method_settings": SETTINGS}))
    models = [f"results/faces/models/{method}.h5" for method in SETTINGS]
    command = [sys.executable, "-m", "asmpipe", "run", "faces", "--cores", "1"]
    options = ["--configfile", "small.yaml", "--subject-pattern", r"^s\d+", "--methods", *SETTINGS]
    subprocess.run([*command, *options], cwd=folder, check=True)
    for model in models:
        shutil.copy(folder / model, FILES)


def picture():
    """Two faces that no model has seen, of different sizes."""
    both = Image.new("L", (340, 240), 120)
    for subject, size, corner in ((40, (210, 240), (0, 0)), (41, (105, 120), (232, 22))):
        both.paste(portrait(subject, 1)[0].crop((206, 110, 514, 462)).resize(size), corner)
    return both


def described(face):
    return {
        name: None if value is None else np.round(np.float64(value), 4).tolist()
        for name, value in vars(face).items()
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        train(Path(scratch))
    picture().save(FILES / "picture.png", optimize=True)
    shutil.copy(Path(asmpipe.__file__).parents[2] / "config.yaml", FILES)
    for method in SETTINGS:
        model = asmpipe.load_model(FILES / f"{method}.h5")
        faces = {
            "given": model.locate(FILES / "picture.png", BOXES),
            "detected": model.locate(FILES / "picture.png", detector="mct"),
        }
        expected = {start: list(map(described, found)) for start, found in faces.items()}
        (FILES / f"{method}.json").write_text(json.dumps(expected) + "\n")
