"""Give each face the box that training and tuning start from."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from asmpipe.datasets.faces import Dataset
from asmpipe.errors import InputError
from asmpipe.evaluation.box_calibration import Framing
from asmpipe.stages.stored_detections import read_detections


def run(
    faces: Path, boxed: Path, framing: Sequence[Path] = (), detections: Sequence[Path] = ()
) -> None:
    """Without a `framing` and `detections`, the given boxes stand."""
    dataset = Dataset.load(faces)
    if framing:
        learned, found = Framing.load(framing[0]), read_detections(detections)
        boxed_faces = []
        for row, face in enumerate(dataset.faces):
            on_face = learned.on_face(face, found[row])
            # Methods are tuned on the boxes that all of them will be scored on.
            boxes = on_face.boxes if face.split == "train" else on_face.boxes[on_face.certain]
            if face.split == "train" and not len(boxes):
                boxes = learned.expected_box(face)
            boxed_faces.append(replace(face, box=tuple(boxes[0].tolist()) if len(boxes) else None))
        dataset = replace(dataset, faces=tuple(boxed_faces))
    elif unboxed := [face.image for face in dataset.faces if face.box is None]:
        raise InputError(f"start is `given`, but {len(unboxed)} faces have no box: {unboxed[0]}, …")
    evaluation = [dataset.faces[row] for row in dataset.rows("evaluation")]
    if evaluation and not any(face.box for face in evaluation):
        raise InputError("the detector finds none of the evaluation faces, so nothing can be tuned")
    dataset.save(boxed)
