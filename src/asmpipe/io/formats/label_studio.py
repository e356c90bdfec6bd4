"""Label Studio's JSON export: tasks, whose results are in per cent of the image's size."""

import re
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from asmpipe.errors import InputError
from asmpipe.io.formats.annotation import Annotation, coordinates, sound_box
from asmpipe.io.formats.json_file import expecting
from asmpipe.io.formats.marks import Mark, Rectangle, objects_of
from asmpipe.problems import Problems

# What the server puts before a file's own name: for an upload, and for local storage.
_PREFIX = re.compile(r".*/upload/\d+/([0-9a-f]{8}-)?|.*/local-files/\?d=")


def read_label_studio(tasks: Any, path: Path, problems: Problems) -> list[Annotation]:
    """Predictions and skipped tasks are passed over. Nothing for a project with no keypoints."""
    annotations, repeated, faults = [], [], len(problems.messages)
    for index, task in enumerate(tasks, 1):
        where = f"{path}, task {task.get('id', index)}"
        with problems.collect(cost=1), expecting("Label Studio's JSON", where):
            image = Annotation(where, _image_name(task["data"], where), fractions=True)
            annotations.append(image)
            done = [each for each in task["annotations"] if not each.get("was_cancelled")]
            done.sort(key=lambda one: (bool(one.get("ground_truth")), one.get("updated_at") or ""))
            repeated += [image.image] * (len(done) > 1)
            annotations += _objects(image, done[-1]["result"]) if done else []
    if faults == len(problems.messages) and all(one.points is None for one in annotations):
        return []
    problems.note_all("Took the ground truth or else the latest of several annotations", repeated)
    return annotations


def _image_name(data: dict[str, Any], where: str) -> str:
    names = [data[key] for key in ("image", "img") if key in data] or list(data.values())
    if len(names) != 1:
        raise InputError(f"{where}: cannot tell which of its data is the image. Call it `image`")
    address = _PREFIX.sub("", names[0], count=1)
    return unquote(re.sub(r"^\w+://[^/]*/|\?.*", "", address))


def _objects(image: Annotation, results: list[Any]) -> list[Annotation]:
    """A point belongs to the rectangle that is its parent in the list of regions."""
    marks, rectangles = [], []
    parents = {each.get("parentID") for each in results}
    # With a separate <Labels> tag, a region's label is another result of the same id.
    labels = {
        each.get("id"): each["value"]["labels"] for each in results if each["type"] == "labels"
    }
    for each in results:
        value = each.get("value", {})
        if each["type"] in ("keypointlabels", "keypoint") or "keypointlabels" in value:
            label = value.get("keypointlabels") or labels.get(each.get("id")) or [""]
            point = coordinates([value["x"], value["y"]], image.where) / 100
            marks.append(Mark(str(label[0]).strip(), point, each.get("parentID")))
        elif each["type"] in ("rectanglelabels", "rectangle") and not value.get("rotation"):
            numbers = coordinates(
                [value[key] for key in ("x", "y", "width", "height")], image.where
            )
            if box := sound_box((numbers / 100).ravel().tolist(), image.where):
                rectangles.append(
                    Rectangle(box, each["id"] if each.get("id", "") in parents else None)
                )
    return objects_of(image, marks, rectangles)
