"""dlib's imglab XML: images hold boxes, and boxes hold named parts. An absent part is hidden."""

from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from asmpipe.errors import InputError
from asmpipe.io.formats.annotation import Annotation, hide_placeholders, natural_order, point_name
from asmpipe.io.formats.document import AnnotatedImage, Document, box_or_extent, marked_points
from asmpipe.io.formats.xml_file import DECLARATION, is_set, numbers_of, tag
from asmpipe.problems import Problems


def read_dlib_xml(root: Element, path: Path, problems: Problems) -> list[Annotation]:
    """Nothing for XML of another kind. The points are in the order of their `names`."""
    annotations, partless = [], []
    for image in root.findall("images/image[@file]"):
        name = image.attrib["file"].strip()
        annotations.append(Annotation(str(path), name))
        for index, box in enumerate(image.findall("box"), 1):
            if is_set(box, "ignore"):
                continue
            if box.find("part") is None:
                partless.append(name)
                continue
            with problems.collect(cost=1):
                annotations.append(_face(name, box, f"{path}, box {index} of {name}"))
    problems.note_all("Left out boxes with no parts", partless)
    return annotations


def _face(image: str, box: Element, where: str) -> Annotation:
    left, top, width, height = numbers_of(box, "left top width height", where)
    if min(width, height) <= 0:
        raise InputError(f"{where}: a box needs a positive width and height")
    parts = {point_name(part.get("name", "")): part for part in box.findall("part")}
    if len(parts.keys() - {""}) < len(box.findall("part")):
        raise InputError(f"{where}: each part needs a name of its own")
    names = tuple(natural_order(parts))
    points = hide_placeholders(np.array([numbers_of(parts[name], "x y", where) for name in names]))
    bounds = (left, top, width, height)
    return Annotation(where, image, points, box=bounds, names=names, omits_hidden=True)


class Dlib(Document):
    """dlib reads whole pixels only, and sorts the parts as text, so numbers get leading zeros."""

    suffix, relative = ".xml", True

    def head(self) -> str:
        return f"{DECLARATION}<dataset>\n<images>\n"

    def entry(self, image: AnnotatedImage) -> str:
        digits, boxes = len(str(self.scheme.size)), "\n"
        names = [n.zfill(digits) if n.isdecimal() else n for n in self.scheme.point_names()]
        for face in image.faces:
            parts = "".join(
                tag("part", name=name, x=round(x), y=round(y)) + "\n"
                for name, (x, y, flag) in zip(names, marked_points(face), strict=True)
                if flag
            )
            left, top, width, height = map(round, box_or_extent(face))
            boxes += tag("box", f"\n{parts}", top=top, left=left, width=width, height=height) + "\n"
        return tag("image", boxes, file=image.name) + "\n"

    def tail(self) -> str:
        return "</images>\n</dataset>\n"
