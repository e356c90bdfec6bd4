"""What the writers of labelling formats share."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from asmpipe.arrays import Array, Box
from asmpipe.io.formats.annotation import Annotation
from asmpipe.shapes.schemes import Scheme


class AnnotatedImage(NamedTuple):
    name: str
    path: Path | None  # None where the image is not at hand
    size: tuple[int, int] | None  # the upright width and height
    faces: Sequence[Annotation]  # in pixels of the upright image


class Document(ABC):
    """The text of a file that lists many images: `head`, then `add` for each image, then `tail`."""

    suffix: str
    relative = False  # whether its tool finds the images relative to the file

    def __init__(self, scheme: Scheme, label: str, example: Array) -> None:
        """`label` names the kind of object, and `example` is a shape to draw its skeleton with."""
        self.scheme, self.label, self.example = scheme, label, example
        self.sizes: dict[str, tuple[int, int] | None] = {}  # of the images so far
        self.faces = 0

    def head(self) -> str:
        return ""

    @abstractmethod
    def entry(self, image: AnnotatedImage) -> str: ...

    def tail(self) -> str:
        return ""

    def add(self, image: AnnotatedImage) -> str:
        text = self.entry(image)
        self.sizes[image.name] = image.size
        self.faces += len(image.faces)
        return text

    def continue_after(self, earlier: Iterable[Annotation]) -> None:
        """Take up a file that holds these."""
        for one in earlier:
            self.sizes.setdefault(one.image or "", one.size)
            self.faces += one.points is not None


def marked_points(face: Annotation) -> list[tuple[float, float, int]]:
    """Each point's x, y and COCO's flag: 0 for hidden, 1 for occluded, and 2 for visible."""
    assert face.points is not None
    return [
        (0, 0, 0) if x != x else (x, y, 1 if point in face.occluded else 2)
        for point, (x, y) in enumerate(face.points.round(3).tolist())
    ]


def box_or_extent(face: Annotation) -> Box:
    """For the formats in which every object has a box."""
    assert face.points is not None
    low, high = np.nanmin(face.points, axis=0), np.nanmax(face.points, axis=0)
    return tuple(np.round(face.box or [*low, *np.maximum(high - low, 1)], 3).tolist())


def corners(box: Box) -> list[float]:
    """Left, top, right and bottom."""
    return np.reshape(box, (2, 2)).cumsum(axis=0).round(3).ravel().tolist()
