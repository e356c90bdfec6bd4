"""A solid head learnt from flat landmarks, and the pose in which a shape shows it.

The head's axes are the image's, with z towards the camera: x to the right and y down.
"""

import math

import numpy as np

from asmpipe.arrays import Array
from asmpipe.shapes.pca import complete
from asmpipe.shapes.procrustes import generalised_procrustes
from asmpipe.shapes.schemes import Scheme

WEIGHT_NAME = "shape/head"
ROUNDS, MOST_SHAPES = 30, 1000
FIRST_DEPTH = 0.4  # the deviation of the depths that learning starts from, over the shape's size


def head_weights(shapes: Array, scheme: Scheme) -> dict[str, Array]:
    """A model's weights for the head, or none unless the shapes are faces with a mirror map."""
    if scheme.eyes is None or scheme.mirror is None or scheme.size < 5:
        return {}
    return {WEIGHT_NAME: learn_head(complete(shapes), list(scheme.mirror))}


def learn_head(shapes: Array, mirror: list[int]) -> Array:
    """(n, 4): each point's x, y and z, and how firmly it is fixed to the skull, from 0 to 1.

    Cameras and points are fitted in turn to the (N, n, 2) shapes, as in structure from motion
    with a scaled orthographic camera.
    """
    shapes = shapes[:: math.ceil(len(shapes) / MOST_SHAPES)]
    mean, aligned = generalised_procrustes(np.vstack([shapes, shapes[:, mirror] * (-1, 1)]))
    # A turn moves each point sideways by its depth, and tells a shape from its mirror image.
    lopsided = np.subtract(*np.split(aligned[..., 0], 2)) / 2
    depths = np.linalg.svd(lopsided, full_matrices=False)[2][0] * FIRST_DEPTH * math.sqrt(len(mean))
    # The SVD leaves the sign open. The middle of a face is nearest to the camera.
    depths *= np.sign(depths @ (np.abs(mean[:, 0]).mean() - np.abs(mean[:, 0])))
    points, firmness = np.column_stack([mean, depths]), np.ones(len(mean))
    for _ in range(ROUNDS):
        shares = firmness / firmness.sum()
        points, flat = points - shares @ points, aligned - (shares @ aligned)[:, None]
        cameras = _cameras(points, firmness, flat)
        gram = np.einsum("fax,fay->xy", cameras, cameras) + 1e-9 * np.eye(3)
        points = np.linalg.solve(gram, np.einsum("fax,fpa->xp", cameras, flat)).T
        # The jaw slides round the head as it turns, and the mouth moves by itself.
        misses = np.mean((flat - points @ cameras.transpose(0, 2, 1)) ** 2, axis=(0, 2)) + 1e-12
        firmness = np.minimum(np.median(misses) / misses, 1) ** 2
    return np.column_stack([points, firmness])


def head_pose(head: Array, shape: Array) -> tuple[float, float, float]:
    """Yaw, pitch and roll in degrees: towards the image's left, upwards, and clockwise."""
    across, down = _cameras(head[:, :3], head[:, 3], shape[None])[0]
    scale = np.linalg.norm(across)
    # The head turns, nods, and then rolls in the image, which leaves this third row alone.
    x, y, z = np.cross(across, down) / scale**2
    yaw, pitch = math.atan2(x, z), math.asin(min(max(y, -1), 1))
    return math.degrees(yaw), math.degrees(pitch), math.degrees(math.atan2(-across[1], down[1]))


def _cameras(points: Array, weights: Array, shapes: Array) -> Array:
    """(N, 2, 3): the two rows of a scaled rotation that bring `points` nearest to each shape."""
    centred = points - np.average(points, axis=0, weights=weights)
    weighted = centred * weights[:, None]
    affine = shapes.transpose(0, 2, 1) @ weighted @ np.linalg.pinv(centred.T @ weighted)
    left, strengths, right = np.linalg.svd(affine, full_matrices=False)
    return strengths.mean(axis=1)[:, None, None] * (left @ right)
