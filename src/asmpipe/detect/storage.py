"""Detections in a file, under the key of the face whose image they were found in."""

from collections.abc import Iterable, Mapping
from dataclasses import fields
from pathlib import Path

import numpy as np

from asmpipe.datasets.faces import Face
from asmpipe.detect.detectors import Detections
from asmpipe.io.hdf5 import read_arrays, write_arrays


def write_detections(path: Path, found: Mapping[str, Detections]) -> None:
    """Each field's arrays are stored end to end, with the number of boxes for each key."""
    counts = {key: len(each.boxes) for key, each in found.items()}
    names = [field.name for field in fields(Detections) if found]
    arrays = {n: np.concatenate([getattr(each, n) for each in found.values()]) for n in names}
    write_arrays(path, counts, arrays)


def read_detections(paths: Iterable[Path], faces: Iterable[Face]) -> list[Detections]:
    found = {}
    for counts, arrays in map(read_arrays, paths):
        end = 0
        for key, count in counts.items():
            start, end = end, end + count
            found[key] = Detections(**arrays)[start:end]
    return [found[face.key] for face in faces]
