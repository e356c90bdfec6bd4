"""MediaPipe's face mesh on still images. It gives each face's two eye centres."""

from typing import Any

import mediapipe
import numpy as np

from benchmarks.timing import timed

Array = Any
EYE_CONTOURS = (33, 160, 158, 133, 153, 144), (362, 385, 387, 263, 373, 380)


def locate(images: list[Array]) -> tuple[list[list[Array]], float]:
    """From RGB images."""
    with mediapipe.solutions.face_mesh.FaceMesh(static_image_mode=True, max_num_faces=20) as mesh:
        results, ms = timed(mesh.process, [(image,) for image in images], passes=2)
    return [
        [_eyes(face.landmark, image) for face in result.multi_face_landmarks or ()]
        for result, image in zip(results, images, strict=True)
    ], ms


def _eyes(mesh: Any, image: Array) -> Array:
    shares = np.mean([[(mesh[i].x, mesh[i].y) for i in eye] for eye in EYE_CONTOURS], axis=1)
    return shares * image.shape[1::-1] - 0.5
