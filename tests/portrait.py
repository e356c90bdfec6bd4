"""A real, public-domain face for the bundled weights, placed anywhere on a plain wall."""

from functools import cache

import cv2
import numpy as np
from skimage import data

import asmpipe
from asmpipe.arrays import as_complex, as_points

PHOTO = cv2.cvtColor(data.astronaut(), cv2.COLOR_RGB2GRAY)[:256, 96:352].copy()
CENTRE = 128 + 122j  # of the face, which is about 95 px across
HEAD = cv2.ellipse(np.zeros_like(PHOTO), (128, 108), (66, 92), 0, 0, 360, 255, -1)
bundled = cache(asmpipe.load_model)


@cache
def own_points():
    return as_complex(bundled().locate(PHOTO)[0].points)


def placed(centre, turn=1.0, wall=None, photo=PHOTO):
    """The head pasted on a copy of `wall`, and where its points have gone."""
    wall = np.full((300, 400), 120, np.uint8) if wall is None else wall
    shift = centre - turn * CENTRE
    move = as_points(np.array([turn, 1j * turn, shift])).T
    soft = cv2.GaussianBlur(photo, (0, 0), 0.4 / min(abs(turn), 1))
    head, inside = (cv2.warpAffine(image, move, wall.shape[::-1]) for image in (soft, HEAD))
    return np.where(inside > 127, head, wall), as_points(own_points() * turn + shift)


def error(face, points):
    """In per cent of the distance between the outer eye corners."""
    return (
        100
        * np.linalg.norm(face.points - points, axis=1).mean()
        / np.linalg.norm(points[36] - points[45])
    )


def dimmed(grey, light, noise, seed=0):
    noisy = grey * light + np.random.default_rng(seed).normal(0, noise, grey.shape)
    return np.rint(noisy).clip(0, 255).astype(np.uint8)
