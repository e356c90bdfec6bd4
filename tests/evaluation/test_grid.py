import numpy as np
import pytest
from report.made_up import make_dataset

from asmpipe.evaluation.grid import grid_table, rank_cells


def test_the_lowest_median_wins_and_a_face_with_no_box_counts_against_every_cell(tmp_path):
    dataset = make_dataset(tmp_path, subjects=5, shots=1)
    rows = np.array(dataset.rows("evaluation"))
    # Each face's error in pixels, under each of three cells. The second cell has one wild fit.
    errors = np.array([[5, 2, 4], [5, 2, 4], [5, 2, 4], [6, 20, 4], [np.nan] * 3])
    points = dataset.shapes(rows)[:, None] + errors[..., None, None] * (0.6, 0.8)
    searches = [{"L": level, "shrink": level > 1} for level in range(3)]
    ranked = rank_cells(searches, {"rows": rows, "points": points, "iterations": errors}, dataset)

    table = grid_table(ranked)
    assert [row["L"] for row in table] == [1, 2, 0]
    squared = np.array([2, 2, 2, 20]) ** 2 / 2
    expected = {"L": 1, "shrink": False, "median_mse": 2, "mean_mse": squared.mean()}
    expected |= {"variance_mse": squared.var(), "mean_error": 6.5, "failed_points": 0.4}
    expected |= {"iterations": 6.5}
    assert list(table[0]) == list(expected)
    assert table[0] == pytest.approx(expected)
    assert ranked[0]["histogram"][-1] == pytest.approx(0.4)
