"""Which annotated face each of an outside tool's predictions is of."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from asmpipe.arrays import Array
from asmpipe.datasets.faces import Face
from asmpipe.datasets.files import is_image
from asmpipe.errors import InputError
from asmpipe.evaluation.darkened_images import darkened_name
from asmpipe.geometry.boxes import bounds, overlap
from asmpipe.io.formats.text import folded
from asmpipe.shapes.schemes import Scheme

SAME_FACE = 0.2  # the least overlap of the boxes around the true and the predicted points


def rows_of_images(names: Sequence[str], faces: Sequence[Face]) -> dict[str, list[int]]:
    """The faces in each named image: the one whose path has the longest end in common with it.

    Extensions and letter case make no difference. A name that fits no image is left out.
    """
    rows = defaultdict[Path, list[int]](list)
    for row, face in enumerate(faces):
        if face.split == "darkened":
            rows[Path(darkened_name(face))].append(row)
        if face.shadow_seed is None:
            rows[face.path].append(row)
    by_end = defaultdict[tuple[str, ...], list[Path]](list)
    for path in rows:
        for end in _ends(path):
            by_end[end].append(path)
    named = {_ends(Path(face.image))[0]: face.path for face in faces if face.shadow_seed is None}
    claims = defaultdict[Path, list[tuple[int, str]]](list)
    for name in names:
        ends = _ends(Path(name))
        end = next(filter(by_end.__contains__, ends), ())
        paths = [named[ends[0]]] if ends[0] in named else by_end.get(end, [])
        if len(paths) > 1:
            raise InputError(f"the image {name} fits both {paths[0]} and {paths[1]}")
        for path in paths:
            claims[path].append((len(end), name))
    matched = {}
    for path, claimants in claims.items():
        *others, (length, name) = sorted(claimants)
        if others and others[-1][0] == length:
            raise InputError(f"the images {others[-1][1]} and {name} both fit {path}")
        matched[name] = rows[path]
    return matched


def _ends(path: Path) -> list[tuple[str, ...]]:
    """The longest first."""
    parts = tuple(map(folded, (path.with_suffix("") if is_image(path) else path).parts))
    return [parts[start:] for start in range(max(len(parts), 1))]


def paired_points(
    predicted: Mapping[str, Array],
    rows: Mapping[str, list[int]],
    faces: Sequence[Face],
    scheme: Scheme,
) -> Array:
    """(faces, n, 2) from each image's (k, n, 2) shapes. NaN for a face with none in its place.

    A shape goes to at most one face, and only if it has all of that face's annotated points.
    """
    from scipy.optimize import linear_sum_assignment  # slow to load, and most runs need none

    points = np.full((len(faces), scheme.size, 2), np.nan)
    for name, own in rows.items():
        shapes = predicted[name]
        overlaps = np.array([_overlaps(faces[row], shapes, scheme) for row in own])
        overlaps = np.where(overlaps >= SAME_FACE, overlaps, 0)
        for face, shape in zip(*linear_sum_assignment(overlaps, maximize=True), strict=True):
            if overlaps[face, shape]:
                points[own[face]] = shapes[shape]
    return points


def _overlaps(face: Face, shapes: Array, scheme: Scheme) -> Array:
    """Of squares, since the box around a few points may be flat."""
    visible = ~np.isnan(face.points[:, 0])
    known = shapes[:, visible] if visible.any() else scheme.eye_centres(shapes)
    boxes = bounds(np.concatenate([face.known_points[None], known]))
    sides = boxes[:, 2:].max(axis=1, keepdims=True)
    squares = np.hstack([boxes[:, :2] + (boxes[:, 2:] - sides) / 2, sides, sides])
    return overlap(squares[:1], squares[1:])[0]
