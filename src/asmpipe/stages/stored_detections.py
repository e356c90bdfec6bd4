"""Detections between stages: for each face, rows of box, score and certainty."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np

from asmpipe.detect.detectors import Detections
from asmpipe.io.atomic import write_text


def write_detections(path: Path, found: Mapping[int, Detections]) -> None:
    tables = {
        row: np.column_stack([each.boxes, each.scores, each.certain]).tolist()
        for row, each in found.items()
    }
    write_text(path, json.dumps(tables))


def read_detections(paths: Iterable[Path]) -> dict[int, Detections]:
    """By the face's row in the dataset."""
    found = {}
    for path in paths:
        for row, values in json.loads(path.read_bytes()).items():
            table = np.reshape(values, (-1, 6))
            found[int(row)] = Detections.upright(table[:, :4], table[:, 4], table[:, 5] > 0)
    return found
