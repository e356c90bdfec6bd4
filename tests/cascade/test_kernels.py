"""The cascade's kernels against their slow, obvious twins."""

import numpy as np
import pytest
from scipy import ndimage
from smooth import sample, smooth_noise

from asmpipe.methods.regression import kernels
from asmpipe.methods.regression.crop import MIDDLE, SIDE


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
