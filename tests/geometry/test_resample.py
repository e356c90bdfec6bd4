import cmath

import numpy as np
import pytest
from smooth import sample, smooth_noise

from asmpipe.geometry.resample import cut, pack, turned_cut, warp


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
    found = warp(pack(image), step, origin, 30, 50)
    np.testing.assert_allclose(found, sample(image, points), atol=0.15)


@pytest.mark.parametrize("step", [1.0, cmath.rect(0.6, 2.5), cmath.rect(2.7, -0.8)])
def test_a_turned_cut_lies_where_its_step_says(step):
    grey, centre = np.rint(smooth_noise((200, 200), 8)).astype(np.uint8), 101.3 + 95.8j
    ticks = np.arange(24) - 11.5
    expected = sample(grey.astype(float), centre + step * (ticks + 1j * ticks[:, None]))
    assert (
        np.abs(turned_cut(grey, centre, complex(step), 24) - expected).mean()
        < 0.2 * abs(step) + 0.2
    )
