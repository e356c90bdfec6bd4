"""CVAT's XML for images, version 1.1: points, skeletons and boxes."""

import re
from dataclasses import replace
from functools import cache, cached_property, partial
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from asmpipe.arrays import Array
from asmpipe.errors import InputError
from asmpipe.io.formats.annotation import (
    Annotation,
    box_between,
    coordinates,
    point_name,
    stated_size,
)
from asmpipe.io.formats.document import AnnotatedImage, Document, corners, marked_points
from asmpipe.io.formats.marks import Mark, Rectangle, objects_of, with_box
from asmpipe.io.formats.xml_file import DECLARATION, as_text, is_set, numbers_of, tag
from asmpipe.problems import Problems
from asmpipe.shapes.schemes import Contour, contours_along

_FLAGS = [{"outside": int(flag == 0), "occluded": int(flag == 1)} for flag in range(3)]


def read_cvat(root: Element, path: Path, problems: Problems) -> list[Annotation]:
    """Nothing for a file of boxes or polygons alone."""
    if root.find("track//points") is not None:
        raise InputError(f"{path}: tracks name no images. Export as CVAT for images")
    annotations, others, declared = [], set(), cache(partial(_declared, root))
    for element in root.findall("image[@name]"):
        name = element.attrib["name"].strip()
        size = stated_size(element.get("width"), element.get("height"))
        annotations.append(image := Annotation(f"{path}, {name}", name, size=size))
        others |= {shape.tag for shape in element} - {"points", "skeleton", "box", "tag"}
        with problems.collect(cost=1):
            boxes = [_rectangle(box, image.where) for box in element.findall("box")]
            marks = [
                Mark(
                    each.get("label", "").strip(),
                    _points(each.get("points", ""), image.where),
                    _group(each),
                    is_set(each, "occluded"),
                )
                for each in element.findall("points")
                if not is_set(each, "outside")
            ]
            annotations += objects_of(image, marks, boxes)
            for each in element.findall("skeleton"):
                face = _skeleton(image, each, *declared(each.get("label", "")))
                if not np.isnan(np.asarray(face.points)).all():
                    annotations.append(with_box(face, _group(each), boxes))
    if root.find("image//points") is None and (others or root.find("image/box") is not None):
        return []
    problems.note_all("Shapes that are not landmarks", sorted(others))
    return annotations


def _group(shape: Element) -> str | None:
    return shape.get("group_id", "").strip().lstrip("0") or None


def _rectangle(box: Element, where: str) -> Rectangle:
    return Rectangle(box_between(numbers_of(box, "xtl ytl xbr ybr", where)), _group(box))


def _points(text: str, where: str) -> Array:
    pairs = [pair.split(",") for pair in text.split(";")]
    if any(len(pair) != 2 for pair in pairs):
        raise InputError(f"{where}: expected points as x,y;x,y")
    return coordinates(pairs, where)


def _skeleton(
    image: Annotation, skeleton: Element, names: tuple[str, ...], contours: tuple[Contour, ...]
) -> Annotation:
    """Its points come in any order, and those that are `outside` are hidden."""
    elements = skeleton.findall("points")
    parts = {point_name(each.get("label", "")): each for each in elements}
    if len(parts) < len(elements):
        raise InputError(f"{image.where}: a skeleton has a point twice")
    if names and (strays := parts.keys() - names):
        raise InputError(f"{image.where}: the task's skeleton has no point {min(strays)!r}")
    order = names or tuple(parts)
    shown = {name: each for name, each in parts.items() if not is_set(each, "outside")}
    covered = {name for name, each in shown.items() if is_set(each, "occluded")}
    points = np.full((len(order), 2), np.nan)
    if rows := [row for row, name in enumerate(order) if name in shown]:
        texts = (shown[order[row]].get("points", "").partition(";")[0] for row in rows)
        points[rows] = _points(";".join(texts), image.where)
    return replace(
        image,
        points=points,
        names=order,
        contours=contours,
        occluded=tuple(i for i, n in enumerate(order) if n in covered),
        label=skeleton.get("label", ""),
        omits_hidden=not names,
    )


def _declared(root: Element, label: str) -> tuple[tuple[str, ...], tuple[Contour, ...]]:
    """A skeleton's names and lines, from the task's labels. The lines are in an SVG drawing."""
    labels = [(each.findtext("name", ""), each) for each in root.findall("meta//label")]
    children = (point_name(n) for n, each in labels if each.findtext("parent") == label)
    names = tuple(dict.fromkeys(children))
    svg = next((each.findtext("svg", "") for name, each in labels if name == label), "")
    shapes = [dict(re.findall(r'data-([a-z-]{1,20})="([^"]*)"', s)) for s in svg.split("<")]
    nodes = {str(index + 1): name for index, name in enumerate(names)}
    nodes |= {
        s.get("node-id", ""): point_name(s["label-name"]) for s in shapes if "label-name" in s
    }
    index = {node: names.index(name) for node, name in nodes.items() if name in names}
    ends = [(s.get("node-from"), s.get("node-to")) for s in shapes]
    edges = [(index[one], index[other]) for one, other in ends if one in index and other in index]
    return names, contours_along(edges, len(names))


class Cvat(Document):
    """A skeleton an object, grouped with its box."""

    suffix = ".xml"

    def head(self) -> str:
        names = self.scheme.point_names()
        centred = np.nan_to_num(self.example - np.nanmean(self.example, axis=0))
        spots = (50 + 45 * centred / max(np.abs(centred).max(), 1e-9)).round(2).tolist()
        lines = (
            dict(zip(("x1", "y1", "x2", "y2"), spots[one] + spots[other], strict=True))
            | {"data-type": "edge", "data-node-from": one + 1, "data-node-to": other + 1}
            for one, other in self.scheme.edges()
        )
        nodes = (
            {"r": 0.75, "cx": x, "cy": y, "data-type": "element node"}
            | {"data-element-id": node, "data-node-id": node, "data-label-name": name}
            for node, (name, (x, y)) in enumerate(zip(names, spots, strict=True), 1)
        )
        svg = [*(tag("line", **line) for line in lines), *(tag("circle", **n) for n in nodes)]
        labels = [
            {"name": self.label, "type": "skeleton", "svg": "".join(svg)},
            *({"name": name, "type": "points", "parent": self.label} for name in names),
            {"name": f"{self.label} box", "type": "rectangle"},
        ]
        listed = "".join(
            tag("label", "".join(tag(key, as_text(value)) for key, value in label.items())) + "\n"
            for label in labels
        )
        meta = tag("meta", tag("task", tag("labels", f"\n{listed}")))
        return f"{DECLARATION}<annotations>\n<version>1.1</version>\n{meta}\n"

    @cached_property
    def _point_tags(self) -> list[list[str]]:
        """For each point and flag, with `%s` for x and y."""
        labels = (name.replace("%", "%%") for name in self.scheme.point_names())
        return [
            [tag("points", label=label, points="%s,%s", **flags) + "\n" for flags in _FLAGS]
            for label in labels
        ]

    def entry(self, image: AnnotatedImage) -> str:
        assert image.size
        shapes = "\n"
        for group, face in enumerate(image.faces, self.faces + 1):
            points = "".join(
                tags[flag] % (x, y)
                for tags, (x, y, flag) in zip(self._point_tags, marked_points(face), strict=True)
            )
            shapes += (
                tag("skeleton", f"\n{points}", label=self.label, occluded=0, group_id=group) + "\n"
            )
            if face.box:
                box = dict(zip(("xtl", "ytl", "xbr", "ybr"), corners(face.box), strict=True))
                shapes += tag("box", label=f"{self.label} box", occluded=0, group_id=group, **box)
        width, height = image.size
        number = len(self.sizes)
        return tag("image", shapes, id=number, name=image.name, width=width, height=height) + "\n"

    def tail(self) -> str:
        return "</annotations>\n"
