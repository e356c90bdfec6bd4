import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from asmpipe.shapes.head import head_pose, learn_head

HALF = np.array(
    [[1, -0.3, -0.5], [0.8, 0.7, -0.3], [0.7, -0.5, 0.3], [0.25, -0.5, 0.4], [0.35, 0.55, 0.45]]
)
HEAD = np.vstack([HALF, HALF * (-1, 1, 1), [[0, 0.1, 1], [0, -0.5, 0.6], [0, 1.1, 0.35]]])
MIRROR = [*range(5, 10), *range(5), 10, 11, 12]


def seen(yaw, pitch, roll):
    """With y down and z towards the camera."""
    turned = Rotation.from_euler("yxz", [-yaw, pitch, roll], degrees=True).apply(HEAD)
    return 40 * turned[:, :2] + (100, 80)


@pytest.fixture(scope="module")
def head():
    random = np.random.default_rng(0)
    shapes = np.array([seen(*angles) for angles in random.normal(0, (18, 8, 8), (300, 3))])
    return learn_head(shapes + random.normal(0, 0.3, shapes.shape), MIRROR)


def test_the_angles_point_as_documented():
    nose, corner = 10, 0
    assert seen(20, 0, 0)[nose, 0] < seen(0, 0, 0)[nose, 0]
    assert seen(0, 20, 0)[nose, 1] < seen(0, 0, 0)[nose, 1]
    assert seen(0, 0, 20)[corner, 1] > seen(0, 0, 0)[corner, 1]


@pytest.mark.parametrize("angles", [(0, 0, 0), (50, 0, 0), (-30, 15, 40), (10, -25, -160)])
def test_a_head_learnt_from_flat_shapes_gives_back_a_known_pose(head, angles):
    assert head_pose(head, seen(*angles)) == pytest.approx(angles, abs=2.5)
