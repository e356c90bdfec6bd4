"""The finished detector: both networks, how their opinions blend, and how it frames a face."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from sklearn.linear_model import LogisticRegression

from asmpipe.arrays import Array, as_points
from asmpipe.convnet.network import load_convnet
from asmpipe.detect import cnn
from asmpipe.geometry.boxes import SAME_FRAMING, overlap, place, usual_placement
from asmpipe.geometry.poses import leaders
from asmpipe.io.hdf5 import grouped
from bundle.sets import LandmarkSet, Photo, face_pose
from bundle.verifier import near_a_face

# Each photo is searched for several smallest faces, and mirrored, as there are few photos.
SMALLEST_FACES = (18.0, 21.0, 25.0)
FALSE_FACES = 0.08  # in a photo, that pass the strict threshold


def assemble(
    proposer: Mapping[str, Array],
    verifier: Mapping[str, Array],
    photos: list[Photo],
    faces: LandmarkSet,
) -> dict[str, Array]:
    """`photos` are those set aside, and `faces` have boxes as Viola-Jones frames a face."""
    detector = cnn.Detector(
        load_convnet(proposer), load_convnet(verifier), np.ones(3), SAME_FRAMING
    )
    searches = [
        (each, size) for p in photos for each in (p, _mirrored(p)) for size in SMALLEST_FACES
    ]
    odds, true = map(
        np.concatenate, zip(*(_opinions(detector, *each) for each in searches), strict=True)
    )
    regression = LogisticRegression().fit(odds, true)
    blend = np.append(regression.coef_, regression.intercept_)
    detector = replace(detector, blend=blend.copy())
    false = np.concatenate([_false_scores(detector, *each) for each in searches])
    blend[2] -= np.sort(false)[-min(round(FALSE_FACES * len(searches)), len(false))]

    poses = np.array(list(map(face_pose, faces.shapes)))
    boxes = np.array([view.box for view in faces.views])
    placement = usual_placement(as_points(poses[:, 0]), np.abs(poses[:, 1]), boxes)
    rest = {"blend": blend, "placement": np.array(placement)}
    return grouped("proposer", proposer) | grouped("verifier", verifier) | rest


def _mirrored(photo: Photo) -> Photo:
    poses = photo.poses.conj() * (-1, 1) + (photo.grey.shape[1] - 1, 0)
    return replace(photo, grey=photo.grey[:, ::-1].copy(), poses=poses)


def _opinions(detector: cnn.Detector, photo: Photo, min_face: float) -> tuple[Array, Array]:
    """Both networks' log odds for each proposal, and whether it is on a face."""
    pyramid = cnn.Pyramid(photo.grey, min_face)
    levels = [
        cnn.propose(detector.proposer, pyramid, k, 0, cnn.PROPOSAL)
        for k in range(len(pyramid.steps))
    ]
    poses, odds = map(np.concatenate, zip(*levels, strict=True))
    order = np.argsort(-odds)
    kept = order[np.unique(leaders(poses[order], *cnn.SAME_FACE))]
    second = cnn.judge(detector.verifier, pyramid.grey, poses[kept], False)[:, 0]
    return np.column_stack([odds[kept], second]), near_a_face(poses[kept], photo.poses).sum(
        axis=1
    ) > 0


def _false_scores(detector: cnn.Detector, photo: Photo, min_face: float) -> Array:
    true = place(as_points(photo.poses[:, 0]), np.abs(photo.poses[:, 1]), (0, 0, 0.85, 1))
    steps = detector.search(photo.grey, min_face)
    return np.concatenate(
        [found.scores[overlap(found.boxes, true).max(axis=1) < 0.15] for found in steps]
    )
