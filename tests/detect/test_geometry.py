import numpy as np
import pytest
from scipy.ndimage import map_coordinates

from asmpipe.detect.mct.census import census
from asmpipe.detect.mct.windows import window_codes
from asmpipe.geometry.boxes import overlap
from asmpipe.geometry.poses import leaders, moved, moves_between, upright_boxes
from asmpipe.geometry.pyramid import Octaves

NOISE = np.random.default_rng(0).integers(256, size=(80, 100), dtype=np.uint8)


def test_overlap_counts_shared_pixels():
    boxes = np.random.default_rng(0).integers(1, 20, (9, 4))
    masks = np.zeros((9, 40, 40), bool)
    for mask, (x, y, width, height) in zip(masks, boxes, strict=True):
        mask[y : y + height, x : x + width] = True
    expected = [[(a & b).sum() / (a | b).sum() for b in masks[4:]] for a in masks[:4]]
    np.testing.assert_allclose(overlap(boxes[:4], boxes[4:]), expected)
    assert overlap(boxes[:0], boxes).shape == (0, 9)


@pytest.mark.parametrize("step", [1, 1.4, 2, 5.3])
def test_shrinking_keeps_things_in_place(step):
    y, x = np.indices((301, 403)) + 0.5
    blob = np.rint(255 * np.exp(-((x - 310) ** 2 + (y - 220) ** 2) / 400)).astype(np.uint8)
    small = Octaves(blob).shrunk(step, margin=3)
    centre = (np.indices(small.shape) * small).sum(axis=(1, 2)) / small.sum()
    np.testing.assert_allclose((centre - 3 + 0.5) * step, (220, 310), atol=0.2)


def test_an_upright_window_is_the_box_of_its_pose():
    pose = np.array([[40 + 30j, 20]])
    assert upright_boxes(pose).tolist() == [[30, 20, 20, 20]]
    expected = census(NOISE[19:41, 29:51].copy()).ravel()
    np.testing.assert_array_equal(window_codes(Octaves(NOISE), pose, 20)[0], expected)


def test_turned_windows_are_bilinear_and_repeat_the_edge():
    poses = np.array([[50.3 + 41.1j, 17.3 + 6.7j], [2.9 + 77.7j, 11.1 - 13.9j]])
    rows, columns = (np.indices((14, 14)) - 6.5) / 12
    for (centre, edge), codes in zip(poses, window_codes(Octaves(NOISE), poses, 12), strict=True):
        at = centre + edge * (columns + 1j * rows) - (0.5 + 0.5j)
        pixels = map_coordinates(NOISE, [at.imag, at.real], order=1, mode="nearest")
        assert np.mean(codes == census(pixels).ravel()) > 0.98


def test_a_move_between_two_poses_takes_one_to_the_other():
    poses, targets = np.random.default_rng(0).normal(0, 30, (2, 5, 4)).view(complex)
    np.testing.assert_allclose(moved(poses, moves_between(poses, targets)), targets)


def test_only_near_poses_of_like_size_share_a_leader():
    poses = np.array([[0, 100], [200, 100], [20j, 90], [0, 40], [195, 110j], [45j, 100]])
    assert leaders(poses, 0.3, 1.5).tolist() == [0, 1, 0, 3, 1, 5]
