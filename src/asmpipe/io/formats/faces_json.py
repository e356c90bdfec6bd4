"""The JSON that `asmpipe locate` writes: a list of images, each with its faces."""

from pathlib import Path
from typing import Any

from asmpipe.io.formats.annotation import Annotation, coordinates, point_name, sound_box
from asmpipe.io.formats.json_file import expecting
from asmpipe.problems import Problems


def read_faces_json(images: Any, path: Path, problems: Problems) -> list[Annotation]:
    annotations = []
    for image in images:
        name = image["image"].strip()
        where = f"{path}, {name}"
        annotations.append(Annotation(where, name))
        for face in image["faces"]:
            with problems.collect(cost=1), expecting("asmpipe's JSON", where):
                one = Annotation(
                    where,
                    name,
                    coordinates(face["points"], where, nulls=True),
                    box=sound_box(face.get("box"), where),
                    names=tuple(point_name(str(each)) for each in face.get("names", ())),
                    score=None if face.get("score") is None else float(face["score"]),
                    predicted=True,
                )
                annotations.append(one)
    return annotations
