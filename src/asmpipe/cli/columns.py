"""What `locate` and `track` write of a face: its cells in a row, and its crop."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from asmpipe.arrays import Array
from asmpipe.cli.outputs import Outputs
from asmpipe.errors import InputError
from asmpipe.io.formats.annotation import Annotation
from asmpipe.io.formats.landmark_csv import coordinate_columns
from asmpipe.io.formats.predictions import LEADING_COLUMNS, numbered_columns, prediction_row
from asmpipe.located import LocatedFace, align
from asmpipe.model import Model
from asmpipe.shapes.eyelids import eye_outlines

JSON_FIELDS = ("points", "box", "score", "expected_errors")
POSE_COLUMNS = ("yaw", "pitch", "roll", "left_eye_open", "right_eye_open")


class Columns:
    """What is written of a face. Raises InputError if the model cannot give what was asked for."""

    def __init__(self, model: Model, pose: bool, crops: Path | None, names: bool = False) -> None:
        scheme, mean, head = model.anatomy
        if pose and head is None and not eye_outlines(scheme, mean):
            raise InputError("--pose needs a model of faces, with eyes and a mirror map")
        if crops and scheme.eyes is None:
            raise InputError("--crops needs a model whose scheme has eyes")
        if crops and crops.is_file():
            raise InputError(f"--crops needs a folder, and {crops} is a file")
        self._pose, self.scheme = pose, scheme
        self.example = Annotation("", points=model.shape_model.mean)
        points = (
            coordinate_columns(scheme.point_names()) if names else numbered_columns(scheme.size)
        )
        self.header = [*LEADING_COLUMNS, *points, *POSE_COLUMNS * pose]
        self.json_fields = (*JSON_FIELDS, *("pose", "eye_openness") * pose)

    def rows(self, faces: Sequence[LocatedFace]) -> list[list[object]]:
        """The CSV rows of one image, without its name. With no face, there is one empty row."""
        return list(map(self._cells, faces)) or [[None] * (len(self.header) - 1)]

    def _cells(self, face: LocatedFace) -> list[object]:
        cells = prediction_row("", face.box, face.score, face.points)[1:]
        if self._pose:
            values = [*(face.pose or [np.nan] * 3), *(face.eye_openness or [np.nan] * 2)]
            cells += [round(value, 2) for value in values]
        return cells


def write_crops(pixels: Array, faces: Mapping[Path, LocatedFace], outputs: Outputs) -> None:
    for path, face in faces.items():
        with outputs.replacing(path) as scratch:
            Image.fromarray(align(pixels, face)).save(scratch, "PNG", compress_level=1)
