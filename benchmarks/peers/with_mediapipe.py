"""MediaPipe's face mesh, as the vertices that are nearest to iBUG's 68 points."""

from typing import Any

import mediapipe
import numpy as np

from benchmarks.timing import timed

Array = Any
_vertices: list[int] = []


def choose_vertices(images: list[Array], shapes: Array) -> None:
    """Learn from annotated training faces which vertex usually lies nearest to each point."""
    distances = [
        np.linalg.norm(meshes[0] - shape[:, None], axis=-1) / np.ptp(shape, axis=0).max()
        for meshes, shape in zip(_meshes(images, 1, passes=1)[0], shapes, strict=True)
        if meshes
    ]
    _vertices[:] = np.median(distances, axis=0).argmin(axis=1).tolist()


def locate(images: list[Array], most: int, still: bool = True) -> tuple[list[list[Any]], float]:
    """Each face's points, their bounds and a score, from RGB photos or the frames of a video."""
    found, ms = _meshes(images, most, 2, still)
    return [
        [
            (mesh[_vertices], np.append(mesh.min(axis=0), np.ptp(mesh, axis=0)), 1.0)
            for mesh in meshes
        ]
        for meshes in found
    ], ms


def _meshes(
    images: list[Array], most: int, passes: int, still: bool = True
) -> tuple[list[list[Array]], float]:
    with mediapipe.solutions.face_mesh.FaceMesh(
        static_image_mode=still, max_num_faces=most
    ) as mesh:
        results, ms = timed(mesh.process, [(image,) for image in images], passes)
    return [
        [
            np.array([(vertex.x, vertex.y) for vertex in face.landmark]) * image.shape[1::-1] - 0.5
            for face in result.multi_face_landmarks or ()
        ]
        for result, image in zip(results, images, strict=True)
    ], ms
