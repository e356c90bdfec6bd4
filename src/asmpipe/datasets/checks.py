"""Checks on annotations that each read well alone. A face's fault costs that one face."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from asmpipe.arrays import Array, Box
from asmpipe.datasets.annotations import Annotated
from asmpipe.datasets.faces import Face
from asmpipe.datasets.files import Folder
from asmpipe.datasets.image_index import ImageIndex
from asmpipe.datasets.kinds import Kind
from asmpipe.errors import InputError
from asmpipe.io.formats.annotation import box_between
from asmpipe.io.formats.boxes import read_boxes
from asmpipe.problems import Problems, listed
from asmpipe.shapes.outliers import misordered
from asmpipe.shapes.procrustes import shape_size

SMALLEST_SHAPE_PX = 1.5


def check_coverage(folder: Folder, found: Annotated, unique: bool, problems: Problems) -> None:
    """Every image needs an annotation, and the reverse. With `unique`, also a name of its own."""
    stems = Counter(image.stem for image in folder.images if unique)
    problems.add_all("names that several images have", (s for s, n in stems.items() if n > 1))
    empty = (image.name for image, faces in found.faces.items() if not faces)
    problems.note_all("Left out images with no usable annotation", empty)
    missing = (image.relative_to(folder.path) for image in found.missing)
    problems.add_all(f"{folder.path.name}: images with no annotation", missing, each=1)
    places = [(a.where.removeprefix(f"{folder.path}/"), a.image) for a in found.surplus]
    surplus = dict.fromkeys(f"{where} ({image})" if image else where for where, image in places)
    problems.add_all(f"{folder.path.name}: annotations with no image", surplus, each=1)
    if len(found.missing) > len(found.faces):
        problems.add_all(
            "files in no known format, such as .pts or a table headed like image,x0,y0,x1,y1",
            (file.name for file in found.other_files + folder.others),
        )


def check_darkened(
    folders: list[Folder], kind: Kind, faces: list[Face], problems: Problems
) -> None:
    """Real darkened images must not be lost, since a simulated set would then take their place.

    `folders` are the root and any darkened folder. A published set must have all of its images.
    """
    lit, *dark = folders
    images = [*filter(kind.is_darkened, lit.images), *(i for each in dark for i in each.images)]
    read = {face.path for face in faces if face.split == "darkened"}
    if kind.published or not read:
        problems.add_all(
            "darkened images whose eyes or landmarks cannot be read. Annotate or remove them",
            (image.name for image in images if image not in read),
        )
    if dark and not images and (dark[0].others or dark[0].annotations or not kind.published):
        found = listed(file.name for file in dark[0].others + dark[0].annotations) or "nothing"
        problems.add(f"darkened: {dark[0].path} has no image of this dataset. Found: {found}")


def check_shape(face: Face, size: int, where: str) -> None:
    if len(face.points) != size:
        raise InputError(f"{where}: {len(face.points)} points, where the dataset has {size}")
    visible = np.count_nonzero(~np.isnan(face.points[:, 0]))
    if visible < min(max(size, 2), 3) and np.isnan(face.eyes).all():
        raise InputError(f"{where}: a shape needs more visible points than {visible}")
    if face.known_points.var(axis=0).sum() ** 0.5 < SMALLEST_SHAPE_PX:
        raise InputError(f"{where}: all points lie within a pixel or two. Coordinates are pixels")


def check_inside(face: Face, image_size: tuple[int, int], where: str) -> None:
    if ((face.known_points >= -1) & (face.known_points <= image_size)).all(axis=1).mean() < 0.5:
        raise InputError(
            f"{where}: most points lie outside the {image_size[0]}×{image_size[1]} image. "
            "Was it resized or rotated after it was annotated? See also `exif`"
        )


def check_order(shapes: Array, places: list[str], problems: Problems) -> Array:
    """(N,): which of the (N, n, 2) shapes are sound."""
    never_seen = np.flatnonzero(np.isnan(shapes[..., 0]).all(axis=0))
    if never_seen.size:
        problems.add(f"points that are hidden in every shape, from 0: {listed(never_seen)}")
        return np.zeros(len(shapes), bool)
    wrong = misordered(shapes)
    for row in np.flatnonzero(wrong):
        cause = "the shape is so far from the rest that its points must be in another order"
        problems.add(f"{places[row]}: {cause}. Are left and right swapped?", cost=1)
    return ~wrong


def without_repeats(faces: list[Face], problems: Problems) -> list[Face]:
    kept: dict[Path, list[Face]] = {}
    for face in faces:
        earlier, points = kept.setdefault(face.path, []), face.known_points
        gaps = [np.abs(f.known_points.mean(axis=0) - points.mean(axis=0)).max() for f in earlier]
        if gaps and min(gaps) < 0.1 * shape_size(points):
            # Nothing is lost with an exact copy.
            problems.add(f"{face.path}: the same shape is annotated twice", int(min(gaps) > 0))
        else:
            earlier.append(face)
    return [face for group in kept.values() for face in group]


def with_given_boxes(faces: list[Face], folders: list[Folder], problems: Problems) -> list[Face]:
    """A `boxes.csv` overrules an annotation's own box. Either every face has a box, or none."""
    if not folders[0].boxes and not all(face.box for face in faces if face.split != "darkened"):
        if any(face.box for face in faces):
            problems.notes.append("The annotations' boxes are not used, since only some have one.")
        return [replace(face, box=None) for face in faces]
    boxes: dict[Path, list[Box]] = {}
    try:
        for folder, index in ((each, ImageIndex(each)) for each in folders if each.boxes):
            for file in folder.boxes:
                for path, found in read_boxes(file).items():
                    image = index.named_in(file, str(path), str(file))
                    boxes.setdefault(image or path, []).extend(found)
    except InputError as error:
        problems.add(str(error))
        return faces
    result, boxless = [], []
    for face in faces:
        if not (candidates := boxes.get(face.path) or [box for box in [face.box] if box]):
            boxless.append(face.image)
        elif box := _box_on(face.known_points, candidates):
            result.append(replace(face, box=box))
        else:
            problems.add(f"{face.path}: none of its boxes is on the annotated points", cost=1)
    cause = "images with no box, though others have one. Complete boxes.csv, or remove it"
    problems.add_all(cause, boxless, each=1)
    if result and np.mean([_is_extent(face) for face in result]) > 0.5:
        problems.notes.append(
            "The boxes are the points' own extent. That gives away their place, so errors from "
            "given boxes are lower than new images will have."
        )
    return result


def _is_extent(face: Face) -> bool:
    return bool(np.abs(np.subtract(box_between(face.known_points), face.box or 0)).max() <= 1.5)


def _box_on(points: Array, boxes: list[Box]) -> Box | None:
    """Of the boxes that hold the points' centre, the one whose corners are nearest to theirs."""
    centre, low, high = points.mean(axis=0), points.min(axis=0), points.max(axis=0)
    corners = np.array(boxes).reshape(-1, 2, 2).cumsum(axis=1)
    holds = ((corners[:, 0] <= centre) & (centre <= corners[:, 1])).all(axis=1)
    distances = np.where(holds, np.abs(corners - [low, high]).sum(axis=(1, 2)), np.inf)
    return boxes[int(distances.argmin())] if holds.any() else None
