"""dlib's imglab XML: images hold boxes, and boxes hold named parts. An absent part is hidden."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from xml.parsers import expat

import numpy as np

from asmpipe.errors import InputError
from asmpipe.io.formats.annotation import Annotation, hide_placeholders, point_name
from asmpipe.io.formats.text import number, read_bytes
from asmpipe.problems import Problems


@dataclass
class _Element:
    where: str
    tag: str
    attributes: dict[str, str]
    children: list["_Element"] = field(default_factory=list)

    def all(self, tag: str) -> list["_Element"]:
        return [child for child in self.children if child.tag == tag]

    def text(self, name: str) -> str:
        if not self.attributes.get(name):
            raise InputError(f"{self.where}: <{self.tag}> has no {name}")
        return self.attributes[name]

    def number(self, name: str) -> float:
        return number(self.text(name).replace(",", "."), self.where)


def read_dlib_xml(path: Path, problems: Problems) -> list[Annotation] | None:
    """None for XML of another kind. The points are in the file's order, with their `names`."""
    root = _parse(path)
    if root.tag != "dataset":
        return None
    annotations = []
    for image in (image for images in root.all("images") for image in images.all("image")):
        with problems.collect():
            annotations.append(Annotation(image.where, image.text("file")))
            for box in image.all("box"):
                if box.attributes.get("ignore") not in ("1", "true"):
                    with problems.collect():
                        annotations.append(_face(image.text("file"), box))
    return annotations


def _face(image: str, box: _Element) -> Annotation:
    left, top, width, height = map(box.number, ("left", "top", "width", "height"))
    if min(width, height) <= 0:
        raise InputError(f"{box.where}: a box needs a positive width and height")
    parts: dict[str, tuple[float, float]] = {}
    for part in box.all("part"):
        name = point_name(part.text("name"))
        if name in parts:
            raise InputError(f"{part.where}: the box has the part {name} twice")
        parts[name] = part.number("x"), part.number("y")
    if not parts:
        raise InputError(f"{box.where}: the box has no parts. Add them, or set ignore='1'")
    points = hide_placeholders(np.array(list(parts.values())))
    return Annotation(box.where, image, points, box=(left, top, width, height), names=tuple(parts))


def _parse(path: Path) -> _Element:
    """By expat itself, because ElementTree forgets the line numbers."""
    parser = expat.ParserCreate()
    stack = [_Element(str(path), "", {})]
    data = read_bytes(path)
    # Nothing may come before the declaration, so blank lines there are moved behind it.
    data = re.sub(rb"\A(\s+)(<\?xml.*?\?>)", rb"\2\1", data)

    def start(tag: str, attributes: dict[str, str]) -> None:
        element = _Element(
            f"{path}, line {parser.CurrentLineNumber}",
            tag.lower(),
            {name.lower(): value.strip() for name, value in attributes.items()},
        )
        stack[-1].children.append(element)
        stack.append(element)

    def refuse_entity(*_: object) -> None:
        raise InputError(f"{path}, line {parser.CurrentLineNumber}: XML entities are not read")

    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _: stack.pop()
    parser.EntityDeclHandler = refuse_entity
    try:
        parser.Parse(data, True)
    except InputError:
        raise
    except (expat.ExpatError, LookupError, ValueError) as error:
        raise InputError(f"{path}: not well-formed XML ({error})") from error
    return stack[0].children[0]
