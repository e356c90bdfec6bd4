import numpy as np
import pytest
from made_up import face
from scipy.spatial import procrustes
from sklearn.decomposition import PCA

from asmpipe.shapes.pca import ShapeModel, complete
from asmpipe.shapes.procrustes import align, generalised_procrustes, shape_size
from asmpipe.shapes.schemes import SCHEMES, XM2VTS68, Scheme


def moved(shape, rng):
    angle = rng.uniform(-0.5, 0.5)
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    return rng.uniform(0.5, 40) * shape @ turn + rng.uniform(-300, 300, 2)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def shapes(rng):
    """Posed shapes that vary in exactly three ways."""
    base, modes = rng.normal(size=(20, 2)), rng.normal(size=(3, 20, 2))
    weights = rng.normal(size=(200, 3)) * (0.05, 0.04, 0.03)
    return np.array([moved(base + np.tensordot(b, modes, 1), rng) for b in weights])


def test_align_undoes_a_similarity_and_ignores_hidden_points(rng):
    shape = rng.normal(size=(9, 2))
    target = moved(shape, rng)
    partly_hidden = target.copy()
    partly_hidden[[2, 5]] = np.nan
    np.testing.assert_allclose(align(shape, partly_hidden), target)


def test_align_leaves_the_disparity_that_scipy_does(shapes):
    standard, _, disparity = procrustes(shapes[0], shapes[1])
    assert ((align(shapes[1], standard) - standard) ** 2).sum() == pytest.approx(disparity)


def test_generalised_procrustes_recovers_one_shape_from_its_poses(rng):
    shape = rng.normal(size=(12, 2))
    mean, aligned = generalised_procrustes(np.array([moved(shape, rng) for _ in range(8)]))
    assert shape_size(mean) == pytest.approx(1)
    np.testing.assert_allclose(aligned, np.broadcast_to(mean, aligned.shape), atol=1e-9)
    np.testing.assert_allclose(align(mean, shape), shape, atol=1e-9)


def test_the_modes_are_those_of_scikit_learn(shapes):
    model = ShapeModel.learn(shapes, 0.98)
    oracle = PCA(0.98).fit(generalised_procrustes(shapes)[1].reshape(len(shapes), -1))
    assert len(model.modes) == oracle.n_components_ == 3
    np.testing.assert_allclose(model.deviations**2, oracle.explained_variance_, rtol=0.05)
    cosines = (model.modes.reshape(3, -1) * oracle.components_).sum(axis=1)
    np.testing.assert_allclose(np.abs(cosines), 1, atol=0.01)


@pytest.mark.parametrize("deviations", [0.0, 1.5, -2.9, 7.0])
def test_the_fit_recovers_pose_and_shape_up_to_the_limit(shapes, rng, deviations):
    model = ShapeModel.learn(shapes, 0.98)
    step = model.deviations[1] * model.modes[1]
    target = moved(model.mean + deviations * step, rng)
    expected = align(model.mean + np.clip(deviations, -3, 3) * step, target)
    np.testing.assert_allclose(model.fit(target, 3.0), expected, atol=1e-6)


def test_hidden_points_are_predicted_and_visible_ones_kept(shapes, rng):
    hidden = rng.random(shapes.shape[:2]) < 0.15
    filled = complete(np.where(hidden[..., None], np.nan, shapes))
    np.testing.assert_array_equal(filled[~hidden], shapes[~hidden])
    errors = np.linalg.norm(filled - shapes, axis=-1) / shape_size(shapes)[:, None]
    assert errors[hidden].mean() < 0.01


@pytest.mark.parametrize("scheme", SCHEMES.values(), ids=SCHEMES)
def test_a_scheme_is_whole_and_its_mirror_keeps_its_contours(scheme):
    mirror = np.array(scheme.mirror)
    assert sorted(p for part in scheme.parts().values() for p in part) == list(range(scheme.size))
    np.testing.assert_array_equal(mirror[mirror], range(scheme.size))
    neighbours = scheme.neighbours()
    np.testing.assert_array_equal(np.sort(mirror[neighbours]), np.sort(neighbours[mirror]))
    assert set(mirror[list(scheme.eyes[0])]) == set(scheme.eyes[1])
    assert Scheme.from_dict(scheme.to_dict()) == scheme


def test_a_mirrored_mean_face_is_the_mean_face():
    mean = generalised_procrustes(np.array([face(number)[1] for number in range(12)]))[0]
    mirrored = mean[list(XM2VTS68.mirror)] * (-1, 1)
    assert np.abs(align(mirrored, mean) - mean).max() < 0.08
