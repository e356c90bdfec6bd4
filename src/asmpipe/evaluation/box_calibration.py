"""Which of a detector's boxes lies on an annotated face."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from asmpipe.arrays import Array
from asmpipe.datasets.faces import Face
from asmpipe.detect.detectors import Detections
from asmpipe.geometry.boxes import SAME_FRAMING, centres_and_sides, overlap, place, usual_placement
from asmpipe.io.atomic import write_text
from asmpipe.shapes.procrustes import filled, generalised_procrustes, shape_size

ON_FACE = 0.35  # the overlap with a face's expected box that counts as finding it
AROUND_EYES = (0.0, 0.27, 2.5, 2.5)  # Viola-Jones's box, from the eyes' midpoint and distance
LEAST_FOUND = 0.3  # a detector that finds a smaller share of the training set does not know it


@dataclass(frozen=True)
class BoxCalibration:
    """Placements learned on the training set. With no detector, `around_points` is None."""

    around_points: Sequence[float] | None  # the detector's box, from a shape's centroid and size
    to_given: Sequence[float] = SAME_FRAMING  # the given box, from the detector's
    mean_shape: Sequence[Sequence[float]] = ()  # which stands in for hidden points

    @classmethod
    def learn(
        cls, faces: Sequence[Face], found: Sequence[Detections], given: bool
    ) -> "BoxCalibration":
        if not faces:
            return cls(None)
        shapes = np.array([face.points for face in faces])
        mean = generalised_procrustes(shapes)[0]
        shapes = filled(shapes, mean)
        near = list(map(_box_near, shapes, found))
        rows = [row for row, box in enumerate(near) if box is not None]
        if len(rows) < LEAST_FOUND * len(faces):
            return cls(None)
        shapes, boxes = shapes[rows], np.array([near[row] for row in rows])
        around_points = usual_placement(shapes.mean(axis=1), shape_size(shapes), boxes)
        to_given: Sequence[float] = SAME_FRAMING
        if given:
            given_boxes = np.array([faces[row].box for row in rows])
            to_given = usual_placement(*centres_and_sides(boxes), given_boxes)
        return cls(around_points, to_given, mean.tolist())

    def save(self, path: Path) -> None:
        write_text(path, json.dumps(vars(self)))

    @classmethod
    def load(cls, path: Path) -> "BoxCalibration":
        return cls(**json.loads(path.read_bytes()))

    def expected_box(self, face: Face) -> Array:
        """(1, 4): where the detector would frame this face, from its annotation."""
        if self.around_points is None or np.isnan(face.points).all():
            distance = np.linalg.norm(np.diff(face.eyes, axis=0), axis=1)
            return place(face.eyes.mean(axis=0), distance, AROUND_EYES)
        shape = filled(face.points[None], np.array(self.mean_shape))
        return place(shape.mean(axis=1), shape_size(shape), self.around_points)

    def on_face(self, face: Face, found: Detections) -> Detections:
        """The detections to score. The annotation picks among them, and moves none."""
        on = overlap(found.boxes, self.expected_box(face))[:, 0] >= ON_FACE
        return found[on]


def _box_near(shape: Array, found: Detections) -> Array | None:
    """The surest box that could hold this shape, whatever part of a face the scheme covers."""
    centres, sides = centres_and_sides(found.boxes)
    offsets = np.abs(centres - shape.mean(axis=0)).max(axis=1) / sides
    sizes = shape_size(shape) / sides
    near = found.boxes[found.certain & (offsets < 0.4) & (sizes > 0.07) & (sizes < 0.65)]
    return near[0] if len(near) else None
