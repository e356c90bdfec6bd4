"""What it takes to repeat the run: the data, the seed, the settings and the software."""

import hashlib
import platform
from collections.abc import Sequence
from functools import partial
from importlib.metadata import distributions
from itertools import islice

import cv2
import numpy as np
import pandas as pd
import yaml

from asmpipe import __version__
from asmpipe.arrays import Array, Box
from asmpipe.datasets.faces import SPLITS, Dataset
from asmpipe.evaluation.blockwise import blocks
from asmpipe.evaluation.results import Run
from asmpipe.evaluation.summary import Summary
from asmpipe.problems import counted
from asmpipe.report.blocks import Section
from asmpipe.report.labels import noun, origin, split_name, tally
from asmpipe.report.tables import Table, record_columns, text_column

LIBRARIES = ("numpy", "scipy", "numba", "scikit-learn", "pillow", "h5py", "matplotlib", "snakemake")


def fingerprint(dataset: Dataset) -> str:
    """Of the pixels, annotations, boxes, subjects and splits, and not of where the files lie."""
    digest = hashlib.sha256()
    for block in blocks(len(dataset.faces), 512):
        faces = dataset.faces[block]
        points, eyes = _rounded([f.points for f in faces]), _rounded([f.eyes for f in faces])
        boxes = _rounded([face.box or (0, 0, 0, 0) for face in faces])
        for row, face in enumerate(faces):
            digest.update(repr((face.digest, face.subject, face.split, face.shadow_seed)).encode())
            digest.update(points[row].tobytes() + eyes[row].tobytes())
            if face.box:
                digest.update(boxes[row].tobytes())
    return digest.hexdigest()


def _rounded(numbers: Sequence[Array | Box]) -> Array:
    """To thousandths, and with one NaN, so that machines agree."""
    return np.nan_to_num(1000 * np.array(numbers, float), nan=-1e15).round().astype("<i8")


def config_text(run: Run) -> str:
    return yaml.safe_dump(run.config, default_flow_style=None, sort_keys=False, allow_unicode=True)


def record_section(summary: Summary) -> Section:
    run = summary.run
    scheme = run.dataset.scheme
    facts = {
        "data fingerprint (SHA-256)": fingerprint(run.dataset),
        "scheme": f"{scheme.name}, {counted(scheme.size, 'point')}",
        "seed": str(run.config["seed"]),
        "bootstrap resamples": str(run.config["report"]["bootstrap"]),
        "asmpipe": __version__,
        "python": platform.python_version(),
        "opencv": cv2.__version__,
    } | {name: found.version for name in LIBRARIES for found in islice(distributions(name=name), 1)}
    columns = [text_column("item", facts), text_column("value", facts.values())]
    record = Table("record", "Data and software", "", origin(run, SPLITS), columns)
    return Section("Record", [_splits(run), record])


def _splits(run: Run) -> Table:
    faces = pd.DataFrame(
        [(f.subject, f.split) for f in run.dataset.faces], None, ["subject", "split"]
    )
    trained = faces["subject"].isin(faces["subject"][faces["split"] == "train"])
    counts = (
        faces.assign(trained=faces["subject"][trained])
        .groupby("split")
        .agg(
            faces=("subject", "size"),
            subjects=("subject", "nunique"),
            subjects_in_training=("trained", "nunique"),
        )
    )
    counts = counts.loc[[split for split in SPLITS if split in counts.index]]
    headings = f"{noun(run).capitalize()}s", "Subjects", "Of those, in training"
    shown = dict(zip(counts, map(tally, headings), strict=True))
    columns = record_columns(counts.rename(index=partial(split_name, run)).reset_index(), shown)
    note = "Errors tend to be lower on subjects that are also in the training set."
    return Table("splits", "The splits", note, origin(run, SPLITS), columns)
