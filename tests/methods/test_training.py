"""What each method learns, against the papers' definitions at the true landmarks."""

from functools import cache

import numpy as np
import pytest
from made_up import face, plan
from methods.definitions import derivative_profile, histogram, label_profile, quadrants, window
from scipy.optimize import minimize
from sklearn.decomposition import PCA

from asmpipe.features import elbp, gradient
from asmpipe.features.face_crop import to_frame, to_level
from asmpipe.features.lbp import uniform_lbp
from asmpipe.features.view import Features, ImageView
from asmpipe.io.hdf5 import subgroup
from asmpipe.methods.active.method import TrainingFaces
from asmpipe.methods.active.windows import Windows
from asmpipe.methods.base import make_method
from asmpipe.shapes.pca import ShapeModel
from asmpipe.shapes.schemes import Contour, Scheme

# Nine points of the jaw, and the corners of the eyes.
POINTS = [0, 2, 4, 6, 7, 8, 10, 12, 14, 27, 29, 34, 32]
SCHEME = Scheme.from_dict(
    {
        "name": "few",
        "size": 13,
        "contours": [vars(Contour("jaw", tuple(range(9)), False))],
        "mirror": [*range(8, -1, -1), *range(12, 8, -1)],
        "eyes": [[9, 10], [11, 12]],
    }
)
FACES = range(8)
HIDDEN = 2  # in the first three faces
CHECKED = (2, 4, 6)  # on the jaw, with neighbours that are never hidden
EACH_LEVEL = pytest.mark.parametrize("level", [0, 1])


def view(number):
    return ImageView(face(number)[0], face(number)[2])


def crop_points(number):
    return to_frame(face(number)[1][POINTS], face(number)[2])


def learn(name, seed=0, **settings):
    shapes = np.array([face(number)[1][POINTS] for number in FACES])
    shapes[:3, HIDDEN] = np.nan
    method = make_method(name, plan(name, {"levels": 2, "mirror": True} | settings).settings)
    return method.train(list(map(view, FACES)), shapes, SCHEME, seed)


learned = cache(learn)


def sightings(landmark, level):
    """The image, point and normal wherever the landmark is visible, mirror images included."""
    for number in FACES:
        grey, points = view(number).feature("pyramid", level), to_level(crop_points(number), level)
        mirrored = np.column_stack([len(grey) - 1 - points[:, 0], points[:, 1]])[8::-1]
        for image, shape, hidden in ((grey, points, HIDDEN), (np.fliplr(grey), mirrored, 6)):
            if landmark != hidden or number >= 3:
                dx, dy = shape[landmark + 1] - shape[landmark - 1]
                yield image.copy(), shape[landmark], np.array([-dy, dx]) / np.hypot(dx, dy)


@EACH_LEVEL
def test_asm_learns_the_mean_and_covariance_of_the_profiles(level):
    weights = subgroup(learned("asm", ridge=0.3), f"level{level}")
    for landmark in CHECKED:
        profiles = np.array([derivative_profile(*each) for each in sightings(landmark, level)])
        centred = profiles - profiles.mean(axis=0)
        covariance = centred.T @ centred / len(centred) + 0.3 * np.mean(centred**2) * np.eye(24)
        np.testing.assert_allclose(weights["mean"][landmark], profiles.mean(axis=0), atol=1e-5)
        np.testing.assert_allclose(
            weights["precision"][landmark] @ covariance, np.eye(24), atol=1e-3
        )


REGIONS = {
    "lbp-profile": lambda grey, point, normal: [label_profile(uniform_lbp(grey, 2), point, normal)],
    "lbp-square": lambda grey, point, _: [window(uniform_lbp(grey, 2), point, 12)],
    "lbp-divided": lambda grey, point, _: quadrants(window(uniform_lbp(grey, 2), point, 12)),
    "elbp": lambda grey, point, _: quadrants(window(elbp.compute(grey), point, 12)),
}


@EACH_LEVEL
@pytest.mark.parametrize("name", REGIONS)
def test_the_lbp_methods_learn_the_mean_histogram(name, level):
    for landmark in CHECKED:
        counts = [histogram(REGIONS[name](*each)) for each in sightings(landmark, level)]
        found = learned(name)[f"level{level}/mean"][landmark]
        np.testing.assert_allclose(found, np.mean(counts, axis=0), rtol=1e-5)


def profile_2d(name, grey, point):
    if name == "asm-svm":
        values = window(Features(grey)["sobel"], point, 5).ravel()
        return values / (values.mean() + 1e-3)
    values = window(gradient.compute(grey), point, 5).ravel().astype(float)
    return values / (values + 40)


def window_weights(name, level, **settings):
    return subgroup(learned(name, half_length=5, sigmoid_q=40.0, **settings), f"level{level}")


@EACH_LEVEL
@pytest.mark.parametrize("name", ["asm-2d", "asm-svm"])
def test_the_2d_methods_learn_the_mean_and_leading_directions_of_the_profiles(name, level):
    for landmark in CHECKED:
        profiles = [profile_2d(name, grey, point) for grey, point, _ in sightings(landmark, level)]
        oracle = PCA(3).fit(profiles)
        mean, *directions = window_weights(name, level, rank=3)["filters"][landmark]
        np.testing.assert_allclose(mean / -2, oracle.mean_, rtol=2e-3, atol=1e-4)
        cosines = (directions * oracle.components_).sum(axis=1) / np.linalg.norm(directions, axis=1)
        np.testing.assert_allclose(np.abs(cosines), 1, atol=1e-3)


@EACH_LEVEL
@pytest.mark.parametrize("name", ["mlp-asm", "asm-svm"])
def test_the_classifiers_tell_an_unseen_landmark_from_its_surroundings(name, level):
    weights = window_weights(name, level, **({"rank": 3} if name == "asm-svm" else {}))

    def accepts(landmark, profile):
        own = {key: array[landmark] for key, array in weights.items()}
        if name == "asm-svm":
            return own["svm_normal"][0] @ profile + own["svm_bias"][0] > 0
        hidden = np.maximum(own["filters"] @ profile + own["biases"], 0)
        return hidden @ own["output"][:-1] + own["output"][-1] > 0

    verdicts = []
    for number in range(8, 12):
        grey, points = view(number).feature("pyramid", level), to_level(crop_points(number), level)
        for landmark in range(9, 13):
            around = points[landmark] + [(0, 0), (6, 0), (-6, 0), (0, 6), (0, -6)]
            verdicts.append([accepts(landmark, profile_2d(name, grey, at)) for at in around])
    on, *off = np.mean(verdicts, axis=0)
    assert on > 0.6
    assert max(off) < 0.3


def test_the_svm_minimises_the_squared_hinge_loss_with_both_classes_weighed_alike(monkeypatch):
    profiles = np.random.default_rng(0).normal(5, 3, (30, 10, 4))
    profiles[:, 0, 0] += 4
    method = make_method("asm-svm", plan("asm-svm", {"svm_c": 0.05}).settings)
    monkeypatch.setattr(method, "profiles", lambda *_, **__: [profiles])
    weights = method.learn(None, None)
    # Standardised, and with a constant feature for the bias.
    samples = (profiles - profiles.mean(axis=(0, 1))) / profiles.std()
    samples = np.dstack([samples, np.ones((30, 10))])

    def loss(plane):
        on, off = np.split(samples @ plane, [1], axis=1)
        hinges = np.mean(np.maximum(1 - on, 0) ** 2) + np.mean(np.maximum(1 + off, 0) ** 2)
        return plane @ plane / 2 + 0.05 * 300 * hinges / 2

    found = profiles @ weights["svm_normal"][0, 0] + weights["svm_bias"][0]
    np.testing.assert_allclose(found, samples @ minimize(loss, np.zeros(5)).x, atol=0.02)


def test_negatives_lie_in_a_ring_all_around_the_landmark(monkeypatch):
    """On an image whose value is its position, a profile's centre says where it was taken."""
    ring = {"negatives": 400, "nearest_negative": 4.0, "furthest_negative": 7.0}
    method = make_method("mlp-asm", plan("mlp-asm", ring).settings)
    shapes, visible = np.zeros((2, 1, 2)), np.ones((2, 1), bool)
    faces = TrainingFaces([view(0)] * 2, shapes, visible, np.zeros((1, 2), int), ["pyramid"], 2)
    offsets = []
    for position in np.indices((125, 125), np.float32) - to_level(np.zeros(1), 2).item():
        monkeypatch.setattr(method, "windows", lambda _, side, p=position: Windows(p, side, False))
        (profiles,) = method.profiles(faces, np.random.default_rng(0), with_negatives=True)
        offsets.append(profiles[..., profiles.shape[-1] // 2])
    moves = offsets[0] + 1j * offsets[1]
    assert moves.shape == (2, 201)
    assert not moves[:, 0].any()
    np.testing.assert_allclose(np.percentile(abs(moves[:, 1:]), [0, 100]), [4, 7], atol=0.71)
    assert np.histogram(np.angle(moves[:, 1:]), 4, (-np.pi, np.pi))[0].min() > 70


@pytest.mark.parametrize(
    ("name", "setting"),
    [
        ("mlp-asm", {"seed": 1}),
        ("mlp-asm", {"penalty": 50.0}),
        ("mlp-asm", {"steps": 2}),
        ("mlp-asm", {"hidden": 3}),
        ("asm-svm", {"seed": 1}),
        ("asm-svm", {"svm_c": 1.0}),
    ],
)
def test_a_classifier_follows_from_its_seed_and_settings(name, setting):
    key = "level0/" + ("output" if name == "mlp-asm" else "svm_normal")
    usual = learned(name, half_length=2)[key]
    np.testing.assert_array_equal(learn(name, half_length=2)[key], usual)
    assert not np.array_equal(learn(name, half_length=2, **setting)[key], usual)


def test_the_start_is_the_mean_shape_and_the_poses_are_its_clusters():
    mean = np.mean([crop_points(number) for number in FACES], axis=0)
    starts = learn("asm", mirror=False, poses=len(FACES))["starts"][:, 4:]
    np.testing.assert_allclose(starts[0], mean[4:], atol=1e-4)
    for number in FACES:
        assert np.abs(starts[1:] - crop_points(number)[4:]).max(axis=(1, 2)).min() < 1e-4


def test_more_variance_keeps_more_modes():
    few, many = (ShapeModel.from_arrays(learn("asm", variance=v)) for v in (0.6, 0.99))
    assert len(few.modes) < len(many.modes)
