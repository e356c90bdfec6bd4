"""Simulated side light, for datasets that have no darkened images.

A grazing lamp shades a plain 3-D head, an ellipsoid with a nose, and the image is multiplied by
the result. Methods train with flat shadows drawn in the image plane, so none has seen this model.
A thing with no known eyes gets the ellipsoid alone.
"""

import cv2
import numpy as np

from asmpipe.arrays import Array
from asmpipe.datasets.faces import Face
from asmpipe.io.images import read_grey

LAMP_DEGREES = (55, 85)  # from the camera's axis
LAMP_TILT_DEGREES = 20  # at most, above or below the horizontal
AMBIENT = (0.04, 0.12)  # what is left in shadow, as a fraction of the original
READ_NOISE = 1.5  # grey levels
SHOT_NOISE = 0.03  # variance per grey level

_REACH = 2.0  # of the light field, in head radii
_CELLS = 129
_STEP = 2 * _REACH / (_CELLS - 1)


def face_image(face: Face) -> Array:
    """The face's grey image, under simulated side light where it has a `shadow_seed`."""
    grey = read_grey(face.path)
    if face.shadow_seed is None:
        return grey
    return side_light(grey, face.points, face.eyes, face.shadow_seed)


def side_light(grey: Array, points: Array, eyes: Array, seed: int) -> Array:
    """`grey` with the object at `points` (n, 2), or else at `eyes` (2, 2), lit from one side.

    Either may hold NaN. The seed chooses the side, the lamp's angle and the sensor's noise.
    """
    random = np.random.default_rng(seed)
    light = side_light_field(grey, points, eyes, random)
    light *= grey
    return photograph(light, random.standard_normal(np.shape(grey), np.float32))


def side_light_field(grey: Array, points: Array, eyes: Array, random: np.random.Generator) -> Array:
    """The factor by which the side light multiplies each pixel of `grey`."""
    tilt = random.uniform(-LAMP_TILT_DEGREES, LAMP_TILT_DEGREES)
    bearing = np.radians(random.choice([0, 180]) + tilt)
    angle = np.radians(random.uniform(*LAMP_DEGREES))
    direct = _head_light(bearing, angle, has_nose=not np.isnan(eyes).all())
    field = (direct + random.uniform(*AMBIENT)).astype(np.float32)

    centre, radius, roll = _placement(grey, points, eyes)
    axes = radius * _STEP * _rotation(bearing + roll)
    to_image = np.column_stack([axes, centre - axes.sum(axis=1) * (_CELLS // 2)])
    return cv2.warpAffine(field, to_image, grey.shape[::-1], borderMode=cv2.BORDER_REPLICATE)


def photograph(light: Array, deviates: Array) -> Array:
    """What the sensor records of `light`, which is overwritten. `deviates` are standard normal."""
    light += deviates * np.sqrt(READ_NOISE**2 + SHOT_NOISE * light)
    return np.rint(light.clip(0, 255, out=light), out=light).astype(np.uint8)


def _rotation(angle: float) -> Array:
    return np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])


def _placement(grey: Array, points: Array, eyes: Array) -> tuple[Array, float, float]:
    """The head's centre, which is about the tip of a nose, its radius and its roll."""
    across = np.nan_to_num(eyes[1] - eyes[0])
    roll = float(np.arctan2(across[1], across[0]))
    visible = points[np.isfinite(points).all(axis=1)]
    if len(visible) and (extent := np.ptp(visible, axis=0).max()) > 0:
        return visible.mean(axis=0), extent / 2, roll
    if across.any():
        down = np.array([-across[1], across[0]])
        return eyes.mean(axis=0) + 0.6 * down, 1.15 * float(np.hypot(*across)), roll
    return (np.array(grey.shape[::-1]) - 1) / 2, min(grey.shape) / 2, roll


def _head_light(bearing: float, angle: float, has_nose: bool) -> Array:
    """The lamp's light on the head, on a grid whose rows run towards the lamp."""
    ticks = np.linspace(-_REACH, _REACH, _CELLS)
    towards, aside = np.meshgrid(ticks, ticks)
    x, y = np.tensordot(_rotation(bearing), [towards, aside], axes=1)
    skull = 0.9 * np.sqrt(np.maximum(1 - (x / 1.25) ** 2 - ((y + 0.25) / 1.7) ** 2, 0))
    nose = 0.27 * np.exp(-((x / 0.14) ** 2) - (y / np.where(y < 0, 0.4, 0.14)) ** 2)
    height = skull + nose * has_nose

    slope_aside, slope_towards = np.gradient(height, _STEP)
    facing = (np.cos(angle) - slope_towards * np.sin(angle)) / np.sqrt(
        1 + slope_towards**2 + slope_aside**2
    )
    # A cell is in shadow if a ray from it to the lamp passes under a cell further along its row.
    above_ray = height - towards / np.tan(angle)
    horizon = np.maximum.accumulate(above_ray[:, ::-1], axis=1)[:, ::-1]
    unblocked = np.clip(1 - (horizon - above_ray) / 0.03, 0, 1)
    return cv2.GaussianBlur(np.maximum(facing, 0) * unblocked, (0, 0), 1.0)
