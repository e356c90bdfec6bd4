"""Objects from the loose points and rectangles that labelling tools let users draw."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from asmpipe.arrays import Array, Box
from asmpipe.errors import InputError
from asmpipe.io.formats.annotation import Annotation, point_name


class Mark(NamedTuple):
    label: str
    points: Array  # (k, 2)
    group: Hashable = None  # shared by the marks of one object
    occluded: bool = False


class Rectangle(NamedTuple):
    box: Box
    group: Hashable = None

    def holds(self, points: Array) -> bool:
        offset = np.nanmean(points, axis=0) - self.box[:2]
        return bool(((offset >= 0) & (offset <= self.box[2:])).all())


def objects_of(
    image: Annotation, marks: Sequence[Mark], rectangles: Sequence[Rectangle]
) -> list[Annotation]:
    """`image` only mentions the image, and each object is a copy of it with points."""
    groups = defaultdict[Hashable, list[Mark]](list)
    for mark in marks:
        if not mark.label and len(mark.points) == 1:
            raise InputError(f"{image.where}: a point has no label")
        groups[mark.group].append(mark)
    return [
        with_box(one, group, rectangles)
        for group, members in groups.items()
        for one in _objects(image, members, rectangles)
    ]


def with_box(one: Annotation, group: Hashable, rectangles: Sequence[Rectangle]) -> Annotation:
    """The rectangle of its group or else, of those around its centre, the nearest in outline."""
    assert one.points is not None
    own = [each.box for each in rectangles if group is not None and each.group == group]
    boxes = own or [each.box for each in rectangles if not each.group and each.holds(one.points)]
    low, high = np.nanmin(one.points, axis=0), np.nanmax(one.points, axis=0)
    extent = np.append(low, high - low)
    return replace(one, box=min(boxes, key=lambda box: np.abs(extent - box).sum(), default=None))


def _objects(
    image: Annotation, marks: list[Mark], rectangles: Sequence[Rectangle]
) -> list[Annotation]:
    labels = Counter(point_name(mark.label) for mark in marks)
    if len(labels) == 1 and all(len(mark.points) > 1 for mark in marks):
        return [
            replace(
                image,
                points=mark.points,
                label=mark.label,
                occluded=tuple(range(len(mark.points) * mark.occluded)),
            )
            for mark in marks
        ]
    if len(labels) == len(marks):
        return [_named(image, marks)]
    holders = [[each for each in rectangles if each.holds(mark.points)] for mark in marks]
    if any(len(each) != 1 for each in holders) or len({each[0] for each in holders}) == 1:
        raise InputError(
            f"{image.where}: the label {labels.most_common(1)[0][0]!r} is used twice. Give each "
            "point a label of its own, and each object a group or a rectangle of its own"
        )
    parts = defaultdict[Rectangle, list[Mark]](list)
    for mark, (holder,) in zip(marks, holders, strict=True):
        parts[holder].append(mark)
    return [one for holder, part in parts.items() for one in _objects(image, part, [holder])]


def _named(image: Annotation, marks: list[Mark]) -> Annotation:
    """A mark of several points, such as `jaw`, gives `jaw_0`, `jaw_1` and so on."""
    owners = [(mark, index) for mark in marks for index in range(len(mark.points))]
    return replace(
        image,
        points=np.concatenate([mark.points for mark in marks]),
        names=tuple(
            f"{mark.label}_{index}" if len(mark.points) > 1 else point_name(mark.label)
            for mark, index in owners
        ),
        occluded=tuple(point for point, (mark, _) in enumerate(owners) if mark.occluded),
        omits_hidden=True,
    )
