import numpy as np
import pytest

from asmpipe.features.face_crop import LEVELS, Pyramid, from_level, to_frame, to_image, to_level


@pytest.mark.parametrize("side", [70, 240, 410, 1100])
@pytest.mark.parametrize("level", range(LEVELS))
def test_a_spot_lies_where_the_coordinates_say(side, level):
    box = (side / 2 + 0.3, side / 3, side, side)
    spot = np.array(box[:2]) + side * np.array([0.31, 0.72])
    y, x = np.indices((2 * side, 2 * side))
    blob = 255 * np.exp(-((x - spot[0]) ** 2 + (y - spot[1]) ** 2) / (side / 14) ** 2)
    image = Pyramid(np.rint(blob).astype(np.uint8), box).level(level)
    centroid = (np.indices(image.shape)[::-1] * image).sum(axis=(1, 2)) / image.sum()
    np.testing.assert_allclose(centroid, to_level(to_frame(spot, box), level), atol=0.06)
    np.testing.assert_allclose(to_image(from_level(centroid, level), box), spot, atol=side / 400)


def test_a_large_face_does_not_alias():
    stripes = np.tile(np.array([0, 255], np.uint8), (1500, 750))
    assert Pyramid(stripes, (300, 300, 777, 777)).level(0)[50:-50, 50:-50].std() < 2


@pytest.mark.parametrize("box", [(-900, -900, 50, 50), (5000, 2, 9, 9), (0, 0, 9e5, 9e5)])
def test_the_edge_repeats_however_far_the_box_is(box):
    assert (Pyramid(np.full((3, 5), 9, np.uint8), box).level(3) == 9).all()
