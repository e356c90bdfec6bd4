"""The public training sets, each with a part set aside for choosing settings."""

import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from asmpipe.arrays import Array, as_complex
from asmpipe.features.view import ImageView
from asmpipe.io.formats.boxes import read_boxes
from asmpipe.io.formats.pts import read_pts
from asmpipe.io.images import read_grey
from asmpipe.shapes.schemes import IBUG68

LANDMARK_FOLDERS = ("300w/lfpw/trainset", "300w/helen/trainset", "300w/afw")
BOX_FOLDER = "wider/train"
SET_ASIDE = 12  # one photo in so many
FOREHEAD = 0.32  # from the brows to the hairline, over the distance from the brows to the chin


@dataclass(frozen=True)
class LandmarkSet:
    views: list[ImageView]
    shapes: Array


@dataclass(frozen=True)
class Photo:
    """`poses` are (k, 2) complex: a face's centre, and its height turned by its roll."""

    grey: Array
    poses: Array
    valid: Array  # (k,) bool. The other faces are neither to be found nor false
    hard: Array  # (k,) bool: turned, covered or in extreme light
    complete: bool  # every face in it is annotated


def is_set_aside(photo: str) -> bool:
    return zlib.crc32(photo.encode()) % SET_ASIDE == 0


def landmark_set(data: Path, evaluation: bool = False) -> LandmarkSet:
    views, shapes = [], []
    for folder in LANDMARK_FOLDERS:
        for path, [box] in sorted(read_boxes(data / folder / "boxes.csv").items()):
            # HELEN and AFW number the faces of one photo after its name.
            photo = path.stem if "lfpw" in folder else path.stem.split("_")[0]
            if is_set_aside(photo) == evaluation:
                views.append(ImageView(read_grey(path), box))
                shapes.append(read_pts(path.with_suffix(".pts")))
    return LandmarkSet(views, np.array(shapes))


def wider_photos(data: Path, evaluation: bool = False) -> list[Photo]:
    photos = []
    for name, faces in pd.read_csv(data / BOX_FOLDER / "faces.csv").groupby("image"):
        if is_set_aside(str(name)) == evaluation:
            centres = faces.x + (faces.width - 1) / 2 + 1j * (faces.y + (faces.height - 1) / 2)
            poses = np.column_stack([centres, np.maximum(faces.height, faces.width).clip(lower=1)])
            hard = (faces.pose + faces.occlusion + faces.illumination > 0).to_numpy()
            grey = read_grey(data / BOX_FOLDER / str(name))
            photos.append(Photo(grey, poses, (faces.invalid == 0).to_numpy(), hard, True))
    return photos


def landmark_photos(faces: LandmarkSet) -> list[Photo]:
    yes = np.ones(1, bool)
    return [
        Photo(view.grey(), np.array([face_pose(shape)]), yes, ~yes, False)
        for view, shape in zip(faces.views, faces.shapes, strict=True)
    ]


def face_pose(shape: Array) -> tuple[complex, complex]:
    """As WIDER FACE would frame these landmarks: from the hairline to the chin."""
    left, right = as_complex(IBUG68.eye_centres(shape))
    along = (right - left) / abs(right - left)
    upright = as_complex(shape) / along
    chin, brows = upright.imag.max(), upright.imag.min()
    top = brows - FOREHEAD * (chin - brows)
    centre = complex(upright.real.min() + upright.real.max(), top + chin) / 2
    return complex(centre * along), complex((chin - top) * along)
