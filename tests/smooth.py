"""Smooth random images, and a plain bilinear sampler to check the fast ones against."""

import numpy as np
from scipy import ndimage


def smooth_noise(shape, sigma, seed=0):
    noise = ndimage.gaussian_filter(np.random.default_rng(seed).random(shape), sigma)
    return (20 + 200 * (noise - noise.min()) / np.ptp(noise)).astype(np.float32)


def sample(image, points):
    return ndimage.map_coordinates(image, [points.imag, points.real], order=1, mode="nearest")
