"""The cascade's kernels against their slow, obvious twins."""

import cmath

import numpy as np
import pytest
from scipy import ndimage

from asmpipe.methods.regression import kernels
from asmpipe.methods.regression.crop import MIDDLE, SIDE, cut


def smooth_noise(shape, sigma, seed=0):
    noise = ndimage.gaussian_filter(np.random.default_rng(seed).random(shape), sigma)
    return (20 + 200 * (noise - noise.min()) / np.ptp(noise)).astype(np.float32)


def sample(image, points):
    return ndimage.map_coordinates(image, [points.imag, points.real], order=1, mode="nearest")


@pytest.mark.parametrize("step", [0.25, 1.0, 1.75, 3.0, 6.5])
@pytest.mark.parametrize("centre", [40.25 + 30.5j, -3 + 66j])
def test_a_crop_holds_the_means_over_its_pixels(step, centre):
    grey = np.random.default_rng(0).integers(256, size=(60, 80), dtype=np.uint8)
    width = max(step, 1)
    within = (np.arange(width * 8) + 0.5) / 8 - width / 2

    def pixels(middle, length):
        places = middle + (np.arange(12)[:, None] - 5.5) * step + within
        return np.rint(places).clip(0, length - 1).astype(int)

    expected = grey[pixels(centre.imag, 60)][:, :, pixels(centre.real, 80)].mean(axis=(1, 3))
    np.testing.assert_allclose(cut(grey, centre, step, 12), expected, atol=1e-3)


def test_a_huge_face_is_averaged_and_stays_in_place():
    ramp = np.arange(1000) * 0.1 + 70
    grey = (ramp + np.random.default_rng(0).uniform(-60, 60, (1000, 1000))).round().astype(np.uint8)
    misses = cut(grey, 500 + 500j, 23.3, 40) - (120 + 2.33 * (np.arange(40) - 19.5))
    assert misses.std() < 7  # of 35 in the image
    assert abs(misses.mean()) < 0.4


def test_warp_samples_bilinearly_and_repeats_the_edge():
    image, step, origin = smooth_noise((40, 40), 1), cmath.rect(1.3, 0.5), 5 - 8j
    points = origin + step * (np.arange(50) + 1j * np.arange(30)[:, None])
    found = kernels.warp(kernels.pack(image), step, origin, 30, 50)
    np.testing.assert_allclose(found, sample(image, points), atol=0.15)


def plain_orientations(face):
    """(h, w, 8), in the kernel's order of directions: E, W, S, N, SE, SW, NE, NW."""
    left, right, above, below = face[1:-1, :-2], face[1:-1, 2:], face[:-2, 1:-1], face[2:, 1:-1]
    light = (left + right + above + below) / 4 + kernels.DARK
    contrast = (right - left + 1j * (below - above)) / light
    length = 2 * kernels.EDGE * abs(contrast) / (kernels.EDGE + abs(contrast))
    off = abs(np.angle(contrast[..., None] / np.exp(0.25j * np.pi * np.r_[0, 4, 2, 6, 1, 3, 7, 5])))
    shares = length[..., None] * np.sin(np.maximum(np.pi / 4 - off, 0)) / np.sin(np.pi / 4)
    return shares.reshape(len(shares) // 2, 2, -1, 2, 8).sum(axis=(1, 3))


MEAN = 0.3 * np.exp(2j * np.pi * np.arange(6) / 6)
ANCHORS, NO_OFFSETS = np.arange(6), np.zeros(6, complex)


def descriptors(crop, shape, span):
    maps = kernels.make_maps(kernels.make_octaves(crop), shape, MEAN, NO_OFFSETS, span)
    return kernels.observe(maps, shape, MEAN, ANCHORS, NO_OFFSETS)[0][:, : kernels.GRADIENTS]


def test_a_descriptor_pools_the_orientations_around_its_point():
    crop = smooth_noise((SIDE, SIDE), 1.5)
    shape = MEAN * 90 + MIDDLE
    maps = kernels.make_maps(kernels.make_octaves(crop), shape, MEAN, NO_OFFSETS, 90.0)
    # At this span a map's pixels are the crop's, and its entry 0 is centred on its pixel 3.5.
    origin = -maps[3] / maps[2] - (3.5 + 3.5j)
    face = sample(crop, origin + np.arange(100) + 1j * np.arange(100)[:, None])
    pooled = ndimage.convolve(plain_orientations(face), np.outer([1, 2, 1], [1, 2, 1])[..., None])
    cells = (4 * np.arange(4) - 6 + 1j * (4 * np.arange(4)[:, None] - 6)).ravel()
    for point, found in zip(shape, descriptors(crop, shape, 90.0), strict=True):
        entries = (point + cells - origin - (1.5 + 1.5j)) / 2
        sums = np.column_stack([sample(pooled[..., d], entries) for d in range(8)]).ravel() / 4
        np.testing.assert_allclose(found**2, 8 * sums / (sums.sum() + kernels.FLAT), atol=2e-3)


@pytest.mark.parametrize("span", [25.0, 45.0, 100.0])
def test_descriptors_turn_with_the_face_and_ignore_the_strength_of_the_light(span):
    crop = smooth_noise((SIDE, SIDE), 4)
    around = MEAN * 96 + (3 - 2j)
    plain = descriptors(crop, MIDDLE + around, span)
    turned = descriptors(np.rot90(crop).copy(), MIDDLE - 1j * around, span)
    dimmed = descriptors(crop / 5, MIDDLE + around, span)
    np.testing.assert_allclose(turned, plain, atol=0.01)
    assert abs(dimmed - plain).mean() < 0.05 * abs(plain[0] - plain[1]).mean()


@pytest.mark.parametrize("shape", [MEAN * 0, MEAN * 1e6, MEAN[::-1] * 90 - 1e4, MEAN.real + 80j])
def test_a_wild_shape_still_has_descriptors(shape):
    assert np.isfinite(descriptors(smooth_noise((SIDE, SIDE), 2), shape, 64.0)).all()
