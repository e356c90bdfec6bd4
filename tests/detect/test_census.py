import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from asmpipe.detect.mct.boosting import boost
from asmpipe.detect.mct.census import CODES, WINDOW, Cascade, census, table_sums


@pytest.mark.parametrize("levels", [2, 5, 256])
def test_codes_compare_each_pixel_with_the_exact_mean(levels):
    grey = (255 - np.random.default_rng(0).integers(levels, size=(90, 71))).astype(np.uint8)
    squares = sliding_window_view(grey, (3, 3)).reshape(88, 69, 9).astype(int)
    above = 9 * squares > squares.sum(axis=-1, keepdims=True)
    np.testing.assert_array_equal(census(grey), above @ 2 ** np.arange(9))


def test_codes_ignore_gain_and_offset():
    grey = np.random.default_rng(0).integers(50, size=(30, 30), dtype=np.uint8)
    np.testing.assert_array_equal(census(4 * grey + 31), census(grey))


@pytest.mark.parametrize("floor", [-10_000, -60, 10_000])
def test_scan_keeps_the_windows_that_never_fall_below_a_floor(floor):
    random = np.random.default_rng(1)
    codes = random.integers(CODES, size=(130, 61), dtype=np.uint16)
    cascade = Cascade(
        random.integers(WINDOW**2, size=12, dtype=np.int32),
        random.integers(-127, 128, (12, CODES), dtype=np.int8),
        floor + random.integers(40, size=12, dtype=np.int32),
    )
    expected = []
    windows = sliding_window_view(codes, (WINDOW, WINDOW))
    for top, left in np.ndindex(windows.shape[:2]):
        chosen = windows[top, left].ravel()[cascade.positions]
        sums = np.cumsum(cascade.tables[range(12), chosen])
        if (top + left) % 2 == 0 and (sums >= cascade.floors).all():
            expected.append([left, top, sums[-1]])
    assert cascade.scan(codes).tolist() == expected


def test_boosting_finds_the_telling_positions_and_holds_on_new_examples():
    random = np.random.default_rng(2)
    faces, others = random.integers(CODES, size=(2, 6000, 40), dtype=np.uint16)
    telling = [3, 17, 29]
    faces[:, telling] %= 128
    positions, tables = boost(faces[:5000], others[:5000], np.zeros(10_000), 3, 0.6, random)
    assert sorted(positions) == telling
    whole = np.rint(20 * tables).astype(np.int8)
    lowest_face = table_sums(faces[5000:], positions, whole).min()
    # One in 64 of the others looks like a face at all three.
    assert np.mean(table_sums(others[5000:], positions, whole) >= lowest_face) < 0.03
