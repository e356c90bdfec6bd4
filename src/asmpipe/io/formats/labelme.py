"""labelme's JSON: a file an image, with a labelled shape for each point."""

import json
from pathlib import Path
from typing import Any

from asmpipe.errors import InputError
from asmpipe.io.formats.annotation import Annotation, box_between, coordinates, stated_size
from asmpipe.io.formats.document import AnnotatedImage, corners, marked_points
from asmpipe.io.formats.marks import Mark, Rectangle, objects_of
from asmpipe.problems import Problems
from asmpipe.shapes.schemes import Scheme

OTHER_SHAPES = ("polygon", "line", "linestrip", "circle", "mask", "oriented_rectangle")


def read_labelme(document: Any, path: Path, problems: Problems) -> list[Annotation]:
    """Nothing for a file of boxes or polygons alone."""
    size = stated_size(document.get("imageWidth"), document.get("imageHeight"))
    image = Annotation(str(path), document["imagePath"].strip(), size=size)
    marks, rectangles, others = [], [], set()
    for shape in document["shapes"]:
        # labelme takes a shape with no type for a polygon, which one point cannot be.
        kind = shape.get("shape_type") or ("point" if len(shape["points"]) == 1 else "polygon")
        group = shape.get("group_id")
        group = None if group in (None, "") else str(group)
        if kind in ("point", "points"):
            occluded = (shape.get("flags") or {}).get("occluded") is True
            points = coordinates(shape["points"], image.where)
            marks.append(
                Mark(
                    str(shape["label"] if shape["label"] is not None else "").strip(),
                    points,
                    group,
                    occluded,
                )
            )
        elif kind == "rectangle":
            rectangles.append(
                Rectangle(box_between(coordinates(shape["points"], str(path))), group)
            )
        elif kind in OTHER_SHAPES:
            others.add(kind)
        else:
            raise InputError(f"{path}: {kind!r} is not one of labelme's shape types")
    if document["shapes"] and not marks:
        return []
    problems.note_all("Shapes that are not landmarks", sorted(others))
    with problems.collect(cost=1):
        return [image, *objects_of(image, marks, rectangles)]
    return [image]


def format_labelme(image: AnnotatedImage, scheme: Scheme, label: str) -> str:
    """Each object is a group. Hidden points are left out."""
    assert image.size
    shapes = []
    for group, face in enumerate(image.faces, 1):
        drawn = [
            (name, "point", [[x, y]], {"occluded": True} if flag == 1 else {})
            for name, (x, y, flag) in zip(scheme.point_names(), marked_points(face), strict=True)
            if flag
        ]
        if face.box:
            drawn.append((label, "rectangle", [corners(face.box)[:2], corners(face.box)[2:]], {}))
        shapes += [
            {"label": name, "points": points, "group_id": group, "shape_type": kind, "flags": flags}
            for name, kind, points, flags in drawn
        ]
    document = {"version": "5.0.0", "flags": {}, "shapes": shapes, "imagePath": image.name}
    picture = {"imageData": None, "imageHeight": image.size[1], "imageWidth": image.size[0]}
    return json.dumps(document | picture) + "\n"
