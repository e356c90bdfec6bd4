import cv2
import numpy as np
import pytest
from scipy import ndimage
from skimage.feature import local_binary_pattern

from asmpipe.features import elbp, gradient, lbp
from asmpipe.features.face_crop import Pyramid, box_placement, level_centre
from asmpipe.features.lbp import LABELS, circular_lbp, lbp_3x3, uniform_lbp
from asmpipe.features.view import Features


@pytest.fixture
def image():
    return np.random.default_rng(0).integers(0, 256, (61, 83), np.uint8)


def inside(array, radius):
    return array[radius:-radius, radius:-radius]


@pytest.mark.parametrize("radius", [1, 2, 3])
def test_codes_are_those_of_scikit_image(image, radius):
    oracle = local_binary_pattern(image, 8, radius)
    # It rounds its sampling positions, which can tip a neighbour that all but ties.
    assert np.mean(inside(circular_lbp(image, radius) != oracle, radius)) < 0.001


@pytest.mark.parametrize("radius", [1, 2, 3])
def test_uniform_labels_group_the_pixels_as_scikit_image_does(image, radius):
    smooth = ndimage.gaussian_filter(np.tile(image, (3, 3)), 0.8)
    same_code = inside(circular_lbp(smooth, radius) == local_binary_pattern(smooth, 8, radius), 3)
    ours = inside(uniform_lbp(smooth, radius), 3)[same_code]
    theirs = inside(local_binary_pattern(smooth, 8, radius, "nri_uniform"), 3)[same_code]
    assert same_code.mean() > 0.99
    assert len(set(zip(ours, theirs, strict=True))) == len(set(ours)) == len(set(theirs)) == LABELS


def test_the_lbp_feature_is_uniform_lbp_at_radius_2(image):
    (ours,), theirs = lbp.compute(image), local_binary_pattern(image, 8, 2, "nri_uniform")
    pairs = np.zeros((LABELS, LABELS))
    np.add.at(pairs, (inside(ours, 2), inside(theirs, 2).astype(int)), 1)
    assert pairs.max(axis=0).sum() / pairs.sum() > 0.999


@pytest.mark.parametrize("feature", [lbp, gradient])
def test_the_edge_repeats_beyond_the_image(image, feature):
    padded = feature.compute(np.pad(image, 5, mode="edge"))
    np.testing.assert_array_equal(feature.compute(image), padded[..., 5:-5, 5:-5])


def test_the_3x3_operator_follows_equation_3(image):
    around = [(0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1), (1, 0), (1, 1)]
    expected = sum(
        (np.roll(image, (-dy, -dx), (0, 1)) >= image) * 2**bit
        for bit, (dy, dx) in enumerate(around)
    )
    np.testing.assert_array_equal(inside(lbp_3x3(image), 1), inside(expected, 1))


@pytest.mark.parametrize("seed", range(5))
def test_the_3x3_operator_ignores_any_monotonic_change(image, seed):
    curve = np.cumsum(np.random.default_rng(seed).integers(1, 8, 256)).astype(np.int16)
    np.testing.assert_array_equal(lbp_3x3(curve[image]), lbp_3x3(image))


@pytest.mark.parametrize("radius", [1, 2, 3])
def test_circular_codes_ignore_gain_and_offset(image, radius):
    """Interpolated neighbours commute only with these, so another curve may tip diagonal bits."""
    codes = circular_lbp(image, radius)
    np.testing.assert_array_equal(circular_lbp(image.astype(np.int16) * 7 + 30, radius), codes)
    curved = circular_lbp(image + (image.astype(np.int32) ** 2 // 50).astype(np.int16), radius)
    np.testing.assert_array_equal(curved & 0b01010101, codes & 0b01010101)


def test_a_flat_image_has_every_bit_set():
    assert (circular_lbp(np.full((9, 9), 77, np.uint8), 2) == 255).all()


def test_elbp_holds_three_radii_of_the_image_and_of_its_gradient(image):
    gradients = [ndimage.sobel(image.astype(float), axis, mode="nearest") for axis in (0, 1)]
    magnitude = np.rint(np.hypot(*gradients)).astype(np.int16)
    expected = [uniform_lbp(each, radius) for each in (image, magnitude) for radius in (1, 2, 3)]
    assert np.mean(elbp.compute(image) != expected) < 0.001


def test_gradient_features_of_known_images():
    ramp = np.add.outer(3 * np.arange(20), 4 * np.arange(20)).astype(np.uint8)
    assert (inside(gradient.compute(ramp), 1) == 6**2 + 8**2).all()
    faint_step = np.repeat([[100] * 10 + [103] * 10], 20, axis=0).astype(np.uint8)
    assert list(Features(faint_step)["sobel"][5, 8:12]) == [0, 4 * 255, 4 * 255, 0]
    edges = Features(faint_step)["canny"]
    assert (edges[:, 9:11].sum(axis=1) == 1).all()
    assert edges.sum() == 20


def test_the_gradient_is_that_of_central_differences_and_saturates(image):
    dy, dx = 2 * np.array(np.gradient(image.astype(float)))
    expected = inside(np.minimum(dx**2 + dy**2, 65535), 1)
    assert expected.max() == 65535
    np.testing.assert_array_equal(inside(gradient.compute(image), 1), expected)


@pytest.mark.parametrize(
    ("contrast", "joined", "found"),
    [(50, False, False), (66, False, True), (15, True, False), (25, True, True)],
)
def test_canny_keeps_strong_edges_and_weak_ones_that_join_them(contrast, joined, found):
    """Equalisation leaves a ramp alone. A blurred step's magnitude is 2.6 times its height."""
    ramp = np.tile(np.arange(256, dtype=np.uint8), (2000, 1))
    heights = np.interp(np.arange(150), [0, 75], [90 if joined else contrast, contrast])
    ramp[30:40, :150] += heights.astype(np.uint8)
    assert Features(ramp)["canny"][28:32, 100:120].any(axis=0).all() == found


def test_every_code_gets_its_uniform_label():
    image = np.random.default_rng(0).integers(0, 256, (200, 200), np.uint8)
    codes = circular_lbp(image, 2)
    assert len(np.unique(codes)) == 256
    np.testing.assert_array_equal(uniform_lbp(image, 2), lbp.UNIFORM_LABELS[codes])


@pytest.mark.parametrize("blur", [0, 2, 6])
@pytest.mark.parametrize("shape", [(1, 1), (3, 9), (150, 211)])
def test_sobel_and_canny_are_those_of_opencv(shape, blur):
    noise = np.random.default_rng(blur).integers(0, 256, shape, np.uint8)
    grey = ndimage.gaussian_filter(noise, blur)
    equalised = cv2.equalizeHist(grey)
    dx, dy = (
        cv2.Sobel(equalised, cv2.CV_64F, x, 1 - x, borderType=cv2.BORDER_REPLICATE) for x in (1, 0)
    )
    np.testing.assert_array_equal(Features(grey)["sobel"], np.rint(np.hypot(dx, dy)))
    edges = cv2.Canny(cv2.GaussianBlur(equalised, (5, 5), 1.0), 50, 150, L2gradient=True)
    np.testing.assert_array_equal(Features(grey)["canny"], edges // 255)


@pytest.mark.parametrize(
    "box", [(10, 5, 50, 50), (-90.3, 20.7, 333.3, 300), (900, -900, 100, 9), (30.5, 30.2, 1, 1)]
)
def test_the_crop_is_that_of_opencvs_warp(image, box):
    centre, step = box_placement(box)
    left, top = centre - level_centre(0) * step
    flags, matrix = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, [[step, 0, left], [0, step, top]]
    expected = cv2.warpAffine(
        image, np.array(matrix), (377, 377), flags=flags, borderMode=cv2.BORDER_REPLICATE
    )
    np.testing.assert_array_equal(Pyramid(image, box).level(0), expected)
