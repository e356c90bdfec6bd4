"""The warp, the motions, the appearance model and the Jacobian, against their definitions."""

import numpy as np
import pytest
from scipy.spatial import Delaunay
from scipy.stats import multivariate_normal
from skimage.transform import PiecewiseAffineTransform
from smooth import sample, smooth_noise

from asmpipe.arrays import as_complex, as_points
from asmpipe.methods.appearance.description import Description
from asmpipe.methods.appearance.mesh import Mesh
from asmpipe.methods.appearance.motions import POSE, Motions
from asmpipe.methods.appearance.pca import AppearanceModel
from asmpipe.methods.appearance.training import learn_level
from asmpipe.shapes.pca import ShapeModel

REFERENCE = np.random.default_rng(0).uniform(-20, 20, (9, 2))
SHAPES = REFERENCE + np.random.default_rng(1).normal(0, 1, (30, 9, 2))
SHAPE_MODEL = ShapeModel.learn(SHAPES, 0.9)
GREY = smooth_noise((90, 100), 2).astype(np.uint8)


def pixels_of(mesh):
    return (
        np.einsum("pka,kp->pa", mesh.reference[mesh.pixel_corners()], mesh.shares) + mesh.offsets.T
    )


def test_the_mesh_holds_each_pixel_of_the_shape_and_its_margin_once():
    square = np.array([(0, 0), (10, 0), (10, 10), (0, 10), (4, 5)], float)
    grid = [(x, y) for y in range(-2, 13) for x in range(-2, 13)]
    beyond_corners = {(x, y) for x in (-2, 12) for y in (-2, -1, 11, 12)}
    beyond_corners |= {(y, x) for x, y in beyond_corners}
    expected = [pixel for pixel in grid if pixel not in beyond_corners]
    found = pixels_of(Mesh.over(square, 2.1))
    assert sorted(map(tuple, found.round(4))) == sorted(expected)


def test_inside_the_shape_the_warp_is_piecewise_affine():
    mesh, shape = Mesh.over(REFERENCE, 3), SHAPES[0] * 1.3 + 45
    inside = np.abs(mesh.offsets).max(axis=0) < 1e-4
    inside &= Delaunay(REFERENCE).find_simplex(pixels_of(mesh)) >= 0
    places = PiecewiseAffineTransform.from_estimate(REFERENCE, shape)(pixels_of(mesh)[inside])
    expected = sample(GREY.astype(float), as_complex(places))
    assert inside.sum() > 500
    np.testing.assert_allclose(mesh.sample(GREY, shape)[inside], expected, atol=0.01)


@pytest.mark.parametrize("shift", [50 + 45j, 5 + 85j, -300 + 900j])
@pytest.mark.parametrize("reference", [REFERENCE, np.outer([0, 2, 1], [9.0, 4.0])])
def test_the_margin_follows_the_pose_and_the_edge_repeats(reference, shift):
    mesh, turn = Mesh.over(reference, 4), 1.2 * np.exp(0.7j)
    found = mesh.sample(GREY, as_points(as_complex(reference) * turn + shift))
    expected = sample(GREY.astype(float), as_complex(pixels_of(mesh)) * turn + shift)
    assert len(found) > 150
    np.testing.assert_allclose(found, expected, atol=0.05)


def test_a_move_is_made_and_measured_in_the_shapes_own_pose():
    motions, turn = Motions(SHAPE_MODEL), 30 * np.exp(2j)
    b = np.random.default_rng(2).normal(size=len(SHAPE_MODEL.modes)) * SHAPE_MODEL.deviations
    start = as_points(as_complex(SHAPE_MODEL.mean) * turn + 7j)
    bent = as_complex(SHAPE_MODEL.mean + np.tensordot(b, SHAPE_MODEL.modes, 1)) * turn + 7j
    amounts = np.append(np.zeros(POSE), b)
    np.testing.assert_allclose(motions.moved(start, amounts), as_points(bent), atol=1e-9)
    np.testing.assert_allclose(motions.parameters(as_points(bent)), amounts, atol=1e-9)


def test_random_moves_go_as_far_as_asked():
    motions, mean = Motions(SHAPE_MODEL), SHAPE_MODEL.mean
    moves = motions.random(2000, 0.05, np.random.default_rng(0))
    squares = [((motions.moved(mean, move) - mean) ** 2).sum(axis=1) for move in moves]
    assert np.sqrt(np.mean(squares)) == pytest.approx(0.05, rel=0.03)


def descriptions(count=200, length=40):
    rng = np.random.default_rng(3)
    directions = np.linalg.qr(rng.normal(size=(length, 2)))[0].T
    signal = rng.normal(size=(count, 2)) * (6, 3) @ directions
    return (5 + signal + rng.normal(0, 0.2, signal.shape)).astype(np.float32), directions


def test_the_appearance_model_recovers_its_modes_and_noise():
    values, directions = descriptions()
    model = AppearanceModel.learn(values, np.ones(values.shape, bool), 2, 1e-9)
    np.testing.assert_allclose(np.abs(model.modes @ directions.T), np.eye(2), atol=0.1)
    np.testing.assert_allclose(np.sqrt(model.variances), (6, 3), rtol=0.12)
    assert np.sqrt(model.noise[0]) == pytest.approx(0.2, rel=0.06)


def test_the_appearance_cost_is_the_mahalanobis_distance():
    values, _ = descriptions()
    model = AppearanceModel.learn(values, np.ones(values.shape, bool), 2, 4.0)
    covariance = model.modes.T * model.variances @ model.modes + 4 * np.eye(40)
    density, centred = multivariate_normal(cov=covariance).logpdf, values[0] - model.mean
    assert model.cost(centred) == pytest.approx(2 * (density(0) - density(centred)), rel=1e-3)
    expected = 4 * np.linalg.solve(covariance, centred)
    np.testing.assert_allclose(model.residuals(centred), expected, atol=1e-4)


def test_the_jacobian_of_a_linear_description_is_exact_and_hidden_values_take_no_part():
    motions, count = Motions(SHAPE_MODEL), 12
    # The "image" is an offset to each landmark's value, which is its x + 2y.
    description = Description(
        lambda image, points: (points @ (1, 2) + image).astype(np.float32), np.arange(9)[:, None]
    )
    images, visible = np.zeros((count, 9)), np.ones((count, 9), bool)
    images[:4, 0], visible[:4, 0] = 1000, False
    shapes, rng = np.array([SHAPE_MODEL.mean] * count), np.random.default_rng(0)
    model, jacobian = learn_level(description, images, shapes, visible, motions, 0.1, 3, rng)
    expected = np.array(
        [(motions.moved(shapes[0], unit) - shapes[0]) @ (1, 2) for unit in np.eye(len(jacobian))]
    )
    np.testing.assert_allclose(jacobian[:, 1:], expected[:, 1:], atol=1e-4)
    # Its moves were seen on fewer objects, so this one is only right on average.
    assert jacobian[:, 0] @ expected[:, 0] / (expected[:, 0] ** 2).sum() == pytest.approx(1, 0.15)
    np.testing.assert_allclose(model.mean, shapes[0] @ (1, 2), atol=1e-4)
