"""Which annotated face each of an outside tool's predictions is of."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import accumulate, chain, pairwise, product
from pathlib import Path

import numpy as np

from asmpipe.arrays import Array
from asmpipe.datasets.faces import Face
from asmpipe.datasets.files import is_image
from asmpipe.errors import InputError
from asmpipe.evaluation.blockwise import blockwise
from asmpipe.evaluation.darkened_images import darkened_name
from asmpipe.geometry.boxes import bounds, overlap
from asmpipe.io.formats.text import folded
from asmpipe.shapes.schemes import Scheme

SAME_FACE = 0.2  # the least overlap of the boxes around the true and the predicted points


def rows_of_images(names: Sequence[str], faces: Sequence[Face]) -> dict[str, list[int]]:
    """The faces in each named image: the one whose path has the longest end in common with it.

    Extensions and letter case make no difference. A name that fits no image is left out.
    """
    rows, ends_of = defaultdict[str, list[int]](list), cache(_ends)
    for row, face in enumerate(faces):
        if face.split == "darkened":
            rows[str(Path(darkened_name(face)))].append(row)
        if face.shadow_seed is None:
            rows[str(face.path)].append(row)
    by_end = defaultdict[tuple[str, ...], list[str]](list)
    for path in rows:
        for end in ends_of(path):
            by_end[end].append(path)
    named = {ends_of(face.image)[0]: str(face.path) for face in faces if face.shadow_seed is None}
    claims = defaultdict[str, list[tuple[int, str]]](list)
    for name in names:
        ends = ends_of(name)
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


def _ends(name: str) -> list[tuple[str, ...]]:
    """Of an image's path, the longest first."""
    path = Path(name)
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
    if not rows:
        return points
    shapes = np.concatenate([predicted[name] for name in rows])
    # Each image's table of faces by shapes, flattened, so that all overlaps are measured at once.
    tables = [(own, len(predicted[name])) for name, own in rows.items()]
    spans = pairwise(accumulate((count for _, count in tables), initial=0))
    cells = (product(own, range(*span)) for own, span in zip(rows.values(), spans, strict=True))
    pairs = np.fromiter(chain.from_iterable(cells), np.dtype((int, 2)))
    overlaps = blockwise(
        lambda some: _overlaps([faces[row] for row in some[:, 0]], shapes[some[:, 1]], scheme),
        pairs,
    )
    overlaps, start = np.where(overlaps >= SAME_FACE, overlaps, 0), 0
    for own, count in tables:
        table = overlaps[start : start + len(own) * count].reshape(len(own), count)
        for face, shape in zip(*linear_sum_assignment(table, maximize=True), strict=True):
            if table[face, shape]:
                points[own[face]] = shapes[pairs[start + shape, 1]]
        start += table.size
    return points


def _overlaps(faces: Sequence[Face], shapes: Array, scheme: Scheme) -> Array:
    """(N,): of each face with its own one of `shapes`, at the points that are annotated."""
    true, eyes = np.array([face.points for face in faces]), np.array([face.eyes for face in faces])
    visible = ~np.isnan(true[..., 0])
    own, other = (
        np.where(visible.any(axis=1)[:, None], _squares(points, visible), _squares(centres))
        for points, centres in ((true, eyes), (shapes, scheme.eye_centres(shapes)))
    )
    # Moving and scaling both squares keeps their overlap, so each face's becomes the unit square.
    other[:, :2] -= own[:, :2]
    return overlap(np.array([[0, 0, 1, 1]]), other / own[:, 2:3])[0]


def _squares(shapes: Array, visible: Array | None = None) -> Array:
    """(N, 4) around the visible points. Squares, since the box around a few points may be flat."""
    if visible is not None:
        stand_ins = shapes[np.arange(len(shapes)), visible.argmax(axis=1), None]
        shapes = np.where(visible[..., None], shapes, stand_ins)
    boxes = bounds(np.asfortranarray(shapes))  # an order in which numpy reduces far faster
    sides = boxes[:, 2:].max(axis=1, keepdims=True)
    return np.hstack([boxes[:, :2] + (boxes[:, 2:] - sides) / 2, sides, sides])
