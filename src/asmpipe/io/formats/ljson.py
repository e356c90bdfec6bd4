"""menpo's `.ljson`, versions 2 and 3: named after its image, with each point as (y, x)."""

from dataclasses import replace
from pathlib import Path

from asmpipe.errors import InputError
from asmpipe.io.formats.annotation import Annotation, coordinates, point_name
from asmpipe.io.formats.json_file import expecting, read_json
from asmpipe.problems import Problems
from asmpipe.shapes.schemes import contours_along


def read_ljson(path: Path, problems: Problems) -> list[Annotation]:
    """Of several groups of landmarks, the largest is taken."""
    document = read_json(path)
    with expecting("menpo's ljson, version 2 or 3", path):
        groups = document.get("groups", {"": document})
        name = max(groups, key=lambda name: len(groups[name]["landmarks"]["points"]))
        problems.note_all("Passed over further groups of landmarks", sorted(groups.keys() - {name}))
        landmarks, labels = groups[name]["landmarks"], groups[name].get("labels") or ()
        if any(len(point) != 2 for point in landmarks["points"]):
            raise InputError(f"{path}: the points are not two-dimensional")
        points = coordinates(landmarks["points"], str(path), nulls=True)[:, ::-1]
        parts = {
            int(point): point_name(str(each["label"]))
            for each in labels
            if each["label"] is not None
            for point in each["mask"]
        }
        edges = [(int(one), int(other)) for one, other in landmarks.get("connectivity") or ()]
        contours = tuple(
            replace(contour, part=parts.get(contour.points[0], contour.part))
            for contour in contours_along(edges, len(points))
        )
        names = tuple(parts.get(point, "") for point in range(len(points)))
    # Labels name the points only where each has its own.
    names = names if len(set(names) - {""}) == len(points) else ()
    return [Annotation(str(path), points=points, contours=contours, names=names)]
