"""The papers' descriptors at one point, written out slowly."""

import numpy as np
from scipy.ndimage import map_coordinates

STEPS = np.arange(-12, 13)[:, None]


def window(image, point, half):
    x, y = np.rint(point).astype(int)
    return image[..., y - half : y + half + 1, x - half : x + half + 1]


def derivative_profile(grey, point, normal):
    samples = map_coordinates(grey.astype(float), (point + STEPS * normal).T[::-1], order=1)
    return np.diff(samples) / (np.abs(np.diff(samples)).sum() + 1e-3)


def label_profile(labels, point, normal):
    x, y = np.rint(point + STEPS * normal).astype(int).T
    return labels[y, x]


def quadrants(square):
    halves = slice(0, 12), slice(12, 25)
    return [square[..., rows, columns] for rows in halves for columns in halves]


def histogram(regions):
    return np.concatenate([np.bincount(region.ravel(), minlength=64) for region in regions])
