"""How coordinates are to be read, and a check that they then lie on the object.

The check needs no model of the object. Where points are right, the edges around each landmark run
alike in all images. Under a wrong reading they agree less, or only by chance.
"""

import warnings
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from PIL import ExifTags, Image

from asmpipe.arrays import Array, as_complex, as_points
from asmpipe.datasets.files import Entry
from asmpipe.errors import InputError
from asmpipe.geometry.pyramid import Octaves
from asmpipe.io.formats.annotation import Annotation
from asmpipe.problems import Problems
from asmpipe.shapes.procrustes import shape_size

SAMPLED = 60  # faces that are checked, besides all those with an EXIF rotation
FEWEST = 5
# Gains in agreement, which is at most 1.
LEAST_GAIN = 0.05  # of another reading. It must also close a fifth of the gap to 1
STRAY_GAIN = 0.3  # of a single face under the other `exif`
GAIN_OVER_CHANCE = 0.15  # of points on the object, over the same points moved aside
SHAPE_PX, CROP_PX = 20, 96  # the shape's size in the crop where edges are measured, and its side

_AROUND = 4 * (np.arange(-1, 2)[:, None] + 1j * np.arange(-1, 2)).ravel()


class Reading(NamedTuple):
    """The values of two settings of a dataset."""

    y_axis: str
    exif: str

    @classmethod
    def of(cls, entry: Entry) -> "Reading":
        return cls(entry.get("y_axis") or "down", entry.get("exif") or "applied")

    def apply(self, one: Annotation, size: tuple[int, int], orientation: int) -> Annotation:
        """The annotation in pixels of the upright image, which has this width and height."""
        turn = orientation if self.exif == "ignored" else 1
        order = [1, 0] if turn >= 5 else [0, 1]
        frame, flips = np.array(size)[order], [turn in (2, 3, 6, 7), turn in (3, 4, 7, 8)]
        if one.size and one.size not in (size, size[::-1]):
            raise InputError(
                f"{one.where}: the points are for a {one.size[0]}×{one.size[1]} image, and the "
                f"image is {size[0]}×{size[1]}. Was it resized or cropped since?"
            )

        def upright(points: Array) -> Array:
            if self.y_axis == "up":
                points = points * (1, -1) + (0, frame[1])
            return np.where(flips, np.subtract(size, 1) - points[:, order], points[:, order])

        scale = frame if one.fractions else 1
        points, eyes = (None if p is None else upright(p * scale) for p in (one.points, one.eyes))
        eyes = None if eyes is None else eyes[eyes[:, 0].argsort()]
        box = one.box and tuple((np.reshape(one.box, (2, 2)) * scale).ravel().tolist())
        if box and (turn > 1 or self.y_axis == "up"):
            corners = upright(np.array([box[:2], np.add(box[:2], box[2:]) - 1]))
            box = tuple(np.append(corners.min(axis=0), np.ptp(corners, axis=0) + 1).tolist())
        return replace(one, points=points, eyes=eyes, box=box, fractions=False, y_up=False)


READINGS = [Reading(y_axis, exif) for y_axis in ("down", "up") for exif in ("applied", "ignored")]


def with_own_y_axis(entry: Entry, annotations: list[Annotation]) -> Entry:
    """The entry, with the `y_axis` of the annotations' format unless it has one."""
    upward = {one.y_up for one in annotations}
    if len(upward) > 1:
        raise InputError(
            "only TPS files count y from the bottom: choose one kind with `annotations`"
        )
    return {**entry, "y_axis": "up"} if any(upward) and not entry.get("y_axis") else entry


def exif_orientation(path: Path) -> int:
    """From 1, for an image that is stored upright, to 8."""
    with warnings.catch_warnings(action="ignore"), Image.open(path) as image:
        # The base class reads the header alone, where PNG's own method decodes every pixel.
        orientation = Image.Image.getexif(image).get(ExifTags.Base.Orientation, 1)
    return int(orientation) if orientation in range(1, 9) else 1


class ReadingCheck:
    """Give it faces one by one with `add`, and then call `judge`."""

    def __init__(self, entry: Entry) -> None:
        self.entry, self.used = entry, Reading.of(entry)
        self.places: list[str] = []
        self.edges: dict[Reading, list[Array]] = {reading: [] for reading in READINGS}
        self.aside: list[Array] = []  # with each face's points moved in another direction
        self.references: dict[str, Array] = {}  # the shapes that set the crops' rotation

    def add(self, one: Annotation, grey: Array, orientation: int) -> None:
        self.places.append(one.where)
        image = Octaves(grey)
        for reading, edges in self.edges.items():
            points = reading.apply(one, grey.shape[::-1], orientation).points
            assert points is not None
            reference = self.references.setdefault(reading.y_axis, points)
            edges.append(_edges(image, points, reference))
            if reading == self.used:
                step = as_points(np.exp(2.4j * len(edges))) * shape_size(points) / 2
                self.aside.append(_edges(image, points + step, reference))

    def judge(self, problems: Problems) -> set[str]:
        """Stop if another reading fits better. Returns the places of single faces that do."""
        if len(self.places) < FEWEST:
            return set()
        entry, used, places = self.entry, self.used, np.array(self.places)
        scores = {reading: _agreement(np.array(edges)) for reading, edges in self.edges.items()}
        best = max([used, *READINGS], key=lambda reading: scores[reading].mean())
        moved = (np.array(self.edges[best]) != self.edges[used]).any(axis=1)
        if moved.any() and _clearly_better(scores[best][moved], scores[used][moved]):
            changes = {key: new for key, new in best._asdict().items() if new != getattr(used, key)}
            settings = " and ".join(f"`{key}: {new}`" for key, new in changes.items())
            flags = " ".join(f"--{key.replace('_', '-')} {new}" for key, new in changes.items())
            doubt = f"The points lie on the object better with {settings} ({flags})"
            # A default that is written out is the way to overrule this check.
            if not all(entry.get(key) == getattr(READINGS[0], key) for key in changes):
                raise InputError(f"{doubt}. See {places[moved][0]}, for one")
            problems.notes.append(f"{doubt}, but they are read as the settings say.")
        elif (scores[used] - _agreement(np.array(self.aside))).mean() < GAIN_OVER_CHANCE:
            problems.notes.append(
                "The images do not look alike around the points. Check that the points lie on the "
                "object: the images may have been resized, cropped or renamed since."
            )
        other = used._replace(exif="ignored" if used.exif == "applied" else "applied")
        strays = places[scores[other] - scores[used] > STRAY_GAIN].tolist()
        problems.add_all(f"points that fit only with `exif: {other.exif}`", strays, each=1)
        return set(strays)


def _clearly_better(scores: Array, others: Array) -> bool:
    gains = scores - others
    error = gains.std() / len(gains) ** 0.5 if len(gains) > 2 else STRAY_GAIN / 3
    return bool(gains.mean() > max(LEAST_GAIN, (1 - others.mean()) / 5, 3 * error))


def _edges(image: Octaves, points: Array, reference: Array) -> Array:
    """The direction of the edges around each landmark, once the shape is turned to `reference`.

    A direction is a complex number of twice its angle, so that light and dark can change sides.
    """
    shape, usual = (as_complex(each - np.nanmean(each, axis=0)) for each in (points, reference))
    step = max(float(shape_size(points)), 1) / SHAPE_PX
    step = step * np.exp(1j * np.angle(np.nansum(shape * usual.conj())))
    corner = np.nanmean(as_complex(points)) - step * CROP_PX / 2 * (1 + 1j)
    crop = image.square(corner, step, 1j * step, CROP_PX, cv2.BORDER_REPLICATE)
    dx, dy = cv2.Sobel(crop, cv2.CV_32F, 1, 0), cv2.Sobel(crop, cv2.CV_32F, 0, 1)
    tensor = cv2.GaussianBlur(np.dstack([dx**2 - dy**2, 2 * dx * dy, dx**2 + dy**2]), (0, 0), 1.5)
    spots = np.nan_to_num(shape / step)[:, None] + _AROUND + CROP_PX / 2 * (1 + 1j)
    rows, columns = np.rint([spots.imag, spots.real]).clip(0, CROP_PX - 1).astype(int)
    around, seen = tensor[rows, columns], ~np.isnan(shape)
    directions = around[..., :2] / (around[..., 2:] + 0.2 * around[seen, :, 2].mean() + 1)
    # A direction that all of the picture shares says nothing of where the points are.
    return ((directions - directions[seen].mean(axis=(0, 1))) * seen[:, None, None]).ravel()


def _agreement(edges: Array) -> Array:
    """The cosine between each face's edges and the sum of the others'."""
    others = edges.sum(axis=0) - edges
    norms = np.linalg.norm(edges, axis=1) * np.linalg.norm(others, axis=1)
    return (edges * others).sum(axis=1) / (norms + 1e-9)
