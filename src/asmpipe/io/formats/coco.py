"""COCO keypoints: lists of images, of categories that name the points, and of objects."""

import json
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

from asmpipe.errors import InputError
from asmpipe.io.formats.annotation import (
    Annotation,
    coordinates,
    flagged_points,
    point_name,
    sound_box,
    stated_size,
)
from asmpipe.io.formats.document import AnnotatedImage, Document, box_or_extent, marked_points
from asmpipe.io.formats.json_file import expecting
from asmpipe.problems import Problems
from asmpipe.shapes.schemes import contours_along


def read_coco(document: Any, path: Path, problems: Problems) -> list[Annotation]:
    """Nothing for a file of boxes or masks alone."""
    objects = [each for each in document["annotations"] if each.get("keypoints")]
    if document["annotations"] and not objects:
        return []
    images = {
        str(each["id"]): Annotation(
            str(path),
            each["file_name"].strip(),
            size=stated_size(each.get("width"), each.get("height")),
        )
        for each in document["images"]
    }
    if len(images) < len(document["images"]):
        raise InputError(f"{path}: two images have the same id")
    categories = {str(each["id"]): each for each in document.get("categories") or ()}
    uses = Counter(str(each.get("category_id")) for each in objects)
    commonest = categories.get(max(uses, key=uses.__getitem__, default=""), {})
    names = tuple(point_name(str(name)) for name in commonest.get("keypoints") or ())
    size = len(names) or (len(objects[0]["keypoints"]) // 3 if objects else 0)
    edges = [(int(one), int(other)) for one, other in commonest.get("skeleton") or ()]
    # The standard counts a skeleton's points from 1, and some tools count from 0.
    first = int(all(0 not in edge for edge in edges))
    contours = contours_along([(one - first, other - first) for one, other in edges], size)

    faces, left_out = [], []
    for index, each in enumerate(objects, 1):
        where = f"{path}, annotation {each.get('id', index)}"
        category = categories.get(str(each.get("category_id")), {})
        with problems.collect(cost=1), expecting("COCO", where):
            if str(each["image_id"]) not in images:
                raise InputError(f"{where}: no image has the id {each['image_id']}")
            points, occluded = flagged_points(coordinates(each["keypoints"], where, 3), where)
            other_kind = category.get("keypoints") != commonest.get("keypoints")
            if other_kind or int(each.get("iscrowd") or 0) or (points != points).all():
                left_out.append(each.get("id", index))
                continue
            if names and len(points) != size:
                raise InputError(f"{where}: {len(points)} points, where its category has {size}")
            face = replace(
                images[str(each["image_id"])],
                where=where,
                points=points,
                box=sound_box(each.get("bbox"), where),
                contours=contours,
                names=names,
                occluded=occluded,
                label=str(category.get("name", "")),
                score=None if each.get("score") is None else float(each["score"]),
            )
            faces.append(face)
    what = "Left out annotations of crowds, with no point, or of a category with other points"
    problems.note_all(what, left_out)
    return [*images.values(), *faces]


class Coco(Document):
    """The images come last, so that the objects can be written as they are found."""

    suffix = ".json"

    def head(self) -> str:
        category = {
            "id": 1,
            "name": self.label,
            "supercategory": self.label,
            "keypoints": self.scheme.point_names(),
            "skeleton": [[one + 1, other + 1] for one, other in self.scheme.edges()],
        }
        return (
            f'{{"info": {{}}, "licenses": [],\n"categories": [{json.dumps(category)}],\n'
            '"annotations": ['
        )

    def entry(self, image: AnnotatedImage) -> str:
        text = ""
        for number, face in enumerate(image.faces, self.faces + 1):
            points, box = marked_points(face), box_or_extent(face)
            fields = {
                "id": number,
                "image_id": len(self.sizes) + 1,
                "category_id": 1,
                "keypoints": [value for point in points for value in point],
                "num_keypoints": sum(flag > 0 for _, _, flag in points),
                "bbox": box,
                "area": round(box[2] * box[3], 3),
                "iscrowd": 0,
                "segmentation": [],
            }
            score = {} if face.score is None else {"score": round(face.score, 4)}
            text += f"{',' * (number > 1)}\n{json.dumps(fields | score)}"
        return text

    def tail(self) -> str:
        images = (
            json.dumps({"id": number, "file_name": name, "width": size[0], "height": size[1]})
            for number, (name, size) in enumerate(self.sizes.items(), 1)
            if size
        )
        return '\n],\n"images": [\n' + ",\n".join(images) + "\n]}\n"
