"""Giving each face its box from the dataset's `boxes.csv` files."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from asmpipe.arrays import Array, Box
from asmpipe.datasets.checks import known_points
from asmpipe.datasets.faces import Face
from asmpipe.datasets.image_index import ImageIndex
from asmpipe.datasets.listing import Listing
from asmpipe.io.formats.boxes import read_boxes
from asmpipe.problems import Problems


def with_given_boxes(faces: list[Face], listing: Listing, problems: Problems) -> list[Face]:
    """A `boxes.csv` overrules an annotation's own box. Either every face has a box, or none."""
    boxes: dict[Path, list[Box]] = {}
    before = len(problems.messages)
    for folder in listing.folders:
        index = ImageIndex(folder)
        for file in folder.boxes:
            with problems.collect():
                for path, found in read_boxes(file).items():
                    image = index.named_in(file, str(path), str(file))
                    boxes.setdefault(image or path, []).extend(found)
    if len(problems.messages) > before:
        return faces
    result = []
    for face in faces:
        if boxes.get(face.path):
            box = _box_on(known_points(face), boxes[face.path])
            if box is None:
                problems.add(
                    f"{face.path}: none of its boxes in boxes.csv is on the annotated face"
                )
            face = replace(face, box=box or boxes[face.path][0])
        elif face.box and _box_on(known_points(face), [face.box]) is None:
            problems.add(f"{face.path}: the box {face.box} is not on its annotated face")
        result.append(face)
    if not listing.lit.boxes and not any(f.box for f in result if f.split != "darkened"):
        return [replace(face, box=None) for face in result]
    problems.add_all(
        "images with no box, though others have one. Complete boxes.csv, or remove it",
        (face.image for face in result if face.box is None),
    )
    return result


def _box_on(points: Array, boxes: list[Box]) -> Box | None:
    """Of the boxes that hold the points' centre, the one whose corners are nearest to theirs."""
    centre, low, high = points.mean(axis=0), points.min(axis=0), points.max(axis=0)
    corners = np.array(boxes).reshape(-1, 2, 2).cumsum(axis=1)
    holds = ((corners[:, 0] <= centre) & (centre <= corners[:, 1])).all(axis=1)
    distances = np.where(holds, np.abs(corners - [low, high]).sum(axis=(1, 2)), np.inf)
    return boxes[int(distances.argmin())] if holds.any() else None
