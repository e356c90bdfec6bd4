"""dlib's imglab XML: images hold boxes, and boxes hold named parts. An absent part is hidden."""

from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, fromstring

import numpy as np

from asmpipe.errors import InputError
from asmpipe.io.formats.annotation import Annotation, hide_placeholders, point_name
from asmpipe.io.formats.text import number, read_text
from asmpipe.problems import Problems


def read_dlib_xml(path: Path, problems: Problems) -> list[Annotation]:
    """Nothing for XML of another kind. The points are in the file's order, with their `names`."""
    text = read_text(path).lstrip()
    if "<!ENTITY" in text:
        raise InputError(f"{path}: XML entities are not read")
    try:
        images = fromstring(text).findall("images/image[@file]")
    except ParseError as error:
        raise InputError(f"{path}: not well-formed XML ({error})") from error
    annotations, partless = [], []
    for image in images:
        name = image.attrib["file"].strip()
        annotations.append(Annotation(str(path), name))
        for index, box in enumerate(image.findall("box"), 1):
            if box.get("ignore") in ("1", "true"):
                continue
            if box.find("part") is None:
                partless.append(name)
                continue
            with problems.collect(cost=1):
                annotations.append(_face(name, box, f"{path}, box {index} of {name}"))
    problems.note_all("Left out boxes with no parts", partless)
    return annotations


def _face(image: str, box: Element, where: str) -> Annotation:
    def numbers(element: Element, *names: str) -> list[float]:
        return [number(element.get(name, "").strip(), f"{where}, {name}") for name in names]

    left, top, width, height = numbers(box, "left", "top", "width", "height")
    if min(width, height) <= 0:
        raise InputError(f"{where}: a box needs a positive width and height")
    parts = box.findall("part")
    names = tuple(point_name(part.get("name", "").strip()) for part in parts)
    if len(set(names) - {""}) < len(names):
        raise InputError(f"{where}: each part needs a name of its own")
    points = hide_placeholders(np.array([numbers(part, "x", "y") for part in parts]))
    return Annotation(where, image, points, box=(left, top, width, height), names=names)
