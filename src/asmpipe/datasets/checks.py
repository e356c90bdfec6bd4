"""Checks on annotations that each read well alone."""

from collections import Counter
from pathlib import Path

import numpy as np

from asmpipe.arrays import Array
from asmpipe.datasets.annotations import MAX_POINTS
from asmpipe.datasets.faces import Face
from asmpipe.errors import InputError
from asmpipe.problems import Problems, listed
from asmpipe.shapes.outliers import misordered
from asmpipe.shapes.procrustes import shape_size

SMALLEST_SHAPE_PX = 1.5


def usual_count(counts: list[int], expected: int | None) -> int:
    return expected or Counter(counts).most_common(1)[0][0]


def check_shape(points: Array, size: int, image_size: tuple[int, int], where: str) -> None:
    if len(points) != size:
        raise InputError(f"{where}: {len(points)} points, where the dataset has {size}")
    visible = points[~np.isnan(points[:, 0])]
    if len(visible) < min(max(size, 2), 3):
        raise InputError(f"{where}: a shape needs more visible points than {len(visible)}")
    if shape_size(visible) < SMALLEST_SHAPE_PX:
        raise InputError(f"{where}: all points lie within a pixel or two. Coordinates are pixels")
    if ((visible >= -1) & (visible <= image_size)).all(axis=1).mean() < 0.5:
        width, height = image_size
        raise InputError(
            f"{where}: most points lie outside the {width}×{height} image. "
            "Was it resized or rotated after it was annotated?"
        )


def check_size(size: int, where: Path) -> None:
    if size > MAX_POINTS:
        raise InputError(
            f"{where}: the shapes have {size:,} points, and the limit is {MAX_POINTS:,}"
        )


def check_order(shapes: Array, places: list[str], problems: Problems) -> Array:
    """(N,): which of the (N, n, 2) shapes are sound."""
    never_seen = np.flatnonzero(np.isnan(shapes[..., 0]).all(axis=0))
    if never_seen.size:
        problems.add(f"points that are hidden in every face, from 0: {listed(never_seen)}")
        return np.zeros(len(shapes), bool)
    wrong = misordered(shapes)
    for row in np.flatnonzero(wrong):
        problems.add(
            f"{places[row]}: the shape is so far from the rest that its points must be in "
            "another order. Are left and right swapped?"
        )
    return ~wrong


def check_repeats(faces: list[Face], problems: Problems) -> None:
    """One face twice in an image, or one picture under two subjects, which a split would part."""
    pictures: dict[str, Face] = {}
    centres: dict[Path, list[Array]] = {}
    for face in faces:
        first = pictures.setdefault(face.digest, face)
        if first.path != face.path and first.subject != face.subject:
            problems.add(
                f"{first.image} and {face.image} are the same picture under two subjects, "
                "so it could be in two splits"
            )
        points = known_points(face)
        centre, earlier = points.mean(axis=0), centres.setdefault(face.path, [])
        if earlier and np.abs(earlier - centre).max(axis=1).min() < 0.1 * shape_size(points):
            problems.add(f"{face.path}: the same face is annotated twice")
        earlier.append(centre)


def known_points(face: Face) -> Array:
    """The visible landmarks or, where there are none, the eyes."""
    visible = face.points[~np.isnan(face.points[:, 0])]
    return visible if len(visible) else face.eyes
