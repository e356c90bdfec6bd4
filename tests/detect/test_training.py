from dataclasses import replace

import cv2
import numpy as np
import pytest

from asmpipe.datasets.demo.render import render_face
from asmpipe.datasets.faces import Face
from asmpipe.detect import mct
from asmpipe.detect.detectors import detect
from asmpipe.detect.mct.scenes import Scene
from asmpipe.detect.mct.training import Settings, train_detector
from asmpipe.errors import InputError
from asmpipe.geometry.boxes import overlap
from asmpipe.geometry.pyramid import Octaves
from asmpipe.io.images import read_grey, to_grey
from asmpipe.shapes.schemes import XM2VTS68

SETTINGS = Settings(
    examples=1500,
    stages=3,
    stage_loss=0.05,
    verifier_tables=60,
    tilt=5,
    shadow_share=0.2,
    false_proposals=50,
    false_certain=5,
)


@pytest.fixture(scope="module")
def faces(tmp_path_factory):
    folder, faces = tmp_path_factory.mktemp("faces"), []
    for subject in map(str, range(10)):
        image, points = render_face(subject)
        path, points = folder / f"{subject}.pgm", (points + 0.5) / 2 - 0.5
        cv2.imwrite(str(path), Octaves(to_grey(image)).shrunk(2))
        faces.append(Face(path.name, path, subject, points, XM2VTS68.eye_centres(points)))
    return faces


def test_training_is_seeded_and_frames_new_faces_as_viola_jones_does(faces, tmp_path, monkeypatch):
    monkeypatch.setattr(mct, "ALIGNER_SIDE", 10)  # the full regression takes seconds to solve
    paths = [tmp_path / "first.h5", tmp_path / "second.h5"]
    for path in paths:
        train_detector(faces[:6], faces[6:8], XM2VTS68, SETTINGS, 0, path)
    first, second = map(mct.Detector.load, paths)
    np.testing.assert_array_equal(first.tables, second.tables)
    assert first.proposal_score == second.proposal_score < first.certain_score
    for face in faces[8:]:
        grey = read_grey(face.path)
        expected = detect(grey, "viola-jones", 60).boxes[:1]
        assert overlap(first.find(grey, 60).boxes[:1], expected)[0, 0] > 0.65


def test_training_refuses_faces_that_cannot_be_framed(faces, tmp_path):
    eyeless = [replace(face, eyes=np.full((2, 2), np.nan)) for face in faces]
    with pytest.raises(InputError, match="with eyes"):
        train_detector(eyeless, faces, XM2VTS68, SETTINGS, 0, tmp_path / "detector.h5")
    assert not list(tmp_path.iterdir())


def test_an_upright_photo_gives_false_faces_only_on_the_annotated_person():
    face = np.array([[200 + 200j, 100]])
    on_face, on_eye, on_chest, beside = (
        [205 + 200j, 95],
        [180 + 185j, 30],
        [200 + 320j, 60],
        [60 + 200j, 90],
    )
    poses = np.array([on_face, on_eye, on_chest, beside])
    photo = Octaves(np.zeros((400, 400), np.uint8))
    assert Scene(photo, face).faceless(poses).tolist() == [False, True, True, False]
    assert Scene(photo, face[:0]).faceless(poses).all()
