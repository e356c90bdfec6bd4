"""Telling an annotation file's format, by its extension and then by its content."""

import re
from pathlib import Path

from asmpipe.io.formats.annotation import Annotation
from asmpipe.io.formats.asf import read_asf
from asmpipe.io.formats.coco import read_coco
from asmpipe.io.formats.cvat import read_cvat
from asmpipe.io.formats.deeplabcut import read_deeplabcut
from asmpipe.io.formats.dlib_xml import read_dlib_xml
from asmpipe.io.formats.eyes import read_eyes
from asmpipe.io.formats.face_lists import is_celeba, is_wflw, read_celeba, read_wflw
from asmpipe.io.formats.faces_json import read_faces_json
from asmpipe.io.formats.json_file import expecting, has_keys, read_json
from asmpipe.io.formats.label_studio import read_label_studio
from asmpipe.io.formats.labelme import read_labelme
from asmpipe.io.formats.landmark_csv import read_landmark_csv
from asmpipe.io.formats.ljson import read_ljson
from asmpipe.io.formats.pts import read_pts
from asmpipe.io.formats.text import is_number, read_lines
from asmpipe.io.formats.tps import read_tps
from asmpipe.io.formats.xml_file import read_xml
from asmpipe.io.formats.yolo import is_yolo, read_yolo
from asmpipe.problems import Problems

TITLE_LINES = 50

_LISTED_EYES = re.compile(r"\d{3}_[1-4]_[lr]?[12]\S* \d", re.IGNORECASE)  # XM2VTS's


def read_file(
    file: Path,
    problems: Problems,
    subject_column: str | None = None,
    chosen: bool = False,
    suffix: str = "",
) -> list[Annotation]:
    """Nothing for a file about something else. A list may be a table only if it was `chosen`.

    Faults of single faces go to `problems`, so that the file's other faces are checked too.
    A `suffix` stands in for the file's own.
    """
    match suffix or file.suffix.lower():
        case ".pts":
            return [Annotation(str(file), points=read_pts(file))]
        case ".asf":
            return [read_asf(file)]
        case ".eye" | ".pos":
            return read_eyes(file, problems)
        case ".tps":
            return read_tps(file, problems)
        case ".ljson":
            return read_ljson(file, problems)
        case ".json":
            return _read_json(file, problems)
        case ".xml":
            root = read_xml(file)
            return (read_cvat if root.tag == "annotations" else read_dlib_xml)(root, file, problems)
        case ".yaml" | ".yml":  # YOLO's, which is read with each of its label files
            return []
        case ".txt" | ".dat" if (found := _read_list(file, problems)) is not None or not chosen:
            return found or []
    return read_landmark_csv(file, problems, subject_column) or read_deeplabcut(file, problems)


def _read_json(file: Path, problems: Problems) -> list[Annotation]:
    document = read_json(file)
    items = document if isinstance(document, list) and document else [document]
    for tool, keys, reader, given in (
        ("COCO", ("images", "annotations"), read_coco, document),
        ("labelme's JSON", ("shapes", "imagePath"), read_labelme, document),
        ("Label Studio's JSON", ("data", "annotations"), read_label_studio, items),
        ("asmpipe's JSON", ("image", "faces"), read_faces_json, items),
    ):
        if has_keys(items[0], *keys):
            with expecting(tool, file):
                return reader(given, file, problems)
    return []


def _read_list(file: Path, problems: Problems) -> list[Annotation] | None:
    lines = read_lines(file)
    for first, (_, fields) in enumerate(lines[:TITLE_LINES]):
        if _LISTED_EYES.search(" ".join(fields[:2])) and len(fields) <= 5:
            return read_eyes(file, problems)
        if is_celeba(fields):
            return read_celeba(lines[first:], problems)
        if is_wflw(fields) or is_yolo(fields):
            # A damaged first line must not pass for a title.
            data = [line for line in lines[:first] if sum(map(is_number, line[1])) > 4]
            data += lines[first:]
            return read_wflw(data, file, problems) if is_wflw(fields) else read_yolo(data, file)
    return None
