"""Slips planted in the labels, after the fits were made."""

from dataclasses import replace

import numpy as np
import pytest
from report.made_up import SCHEME, make_dataset, make_run, with_faces, with_method, with_scheme

from asmpipe.evaluation.slips import likely_slips
from asmpipe.evaluation.summary import Summary

MIRROR = (2, 1, 0, 4, 3, 7, 6, 5)
EVALUATED, TESTED = 30, 60  # rows


def made(folder, errors):
    return with_scheme(make_run(make_dataset(folder), errors), replace(SCHEME, mirror=MIRROR))


def relabelled(run, row, change):
    target = run.dataset.faces[row]
    return with_faces(run, lambda f: replace(f, points=change(f.points)) if f is target else f)


def refitted(run, method, row, change):
    fits = run.methods[method].fits["given", "test"]
    points = np.where((fits.rows == row)[:, None, None], change(fits.points), fits.points)
    sets = run.methods[method].fits | {("given", "test"): replace(fits, points=points)}
    return with_method(run, method, fits=sets)


def found(run):
    return [(slip.row, slip.kind, slip.points) for slip in likely_slips(Summary(run))[0]]


def stray(points):
    return points + 25 * np.eye(8)[:, [6]]


@pytest.mark.parametrize("row", [EVALUATED, TESTED])
@pytest.mark.parametrize(
    ("change", "kind", "points"),
    [
        (stray, "stray", (6,)),
        (lambda points: points[[0, 1, 2, 3, 4, 6, 5, 7]], "swapped", (5, 6)),
        (lambda points: points[list(MIRROR)], "mirrored", ()),
        (lambda points: points + 30, "all off", ()),
    ],
)
def test_a_planted_slip_is_the_only_one_found(tmp_path, row, change, kind, points):
    run = made(tmp_path, {"asm": (2, 2), "elbp": (3, 3)})
    assert likely_slips(Summary(run)) == ([], 48)
    assert found(relabelled(run, row, change)) == [(row, kind, points)]


@pytest.mark.parametrize("change", [stray, lambda points: points + 30], ids=["point", "shape"])
def test_the_best_models_own_mistake_is_no_slip(tmp_path, change):
    run = made(tmp_path, {"asm": (2, 2), "elbp": (3, 3)})
    assert found(refitted(run, "asm", TESTED, change)) == []


def test_a_model_alone_vouches_for_a_whole_shape_only_if_it_is_sure(tmp_path):
    sure, silent = (
        relabelled(made(tmp_path, {method: (2, 2)}), TESTED, lambda points: points + 30)
        for method in ("cascade", "asm")
    )
    assert (found(sure), found(silent)) == ([(TESTED, "all off", ())], [])


def test_a_point_that_the_model_doubts_is_no_slip(tmp_path):
    run = relabelled(made(tmp_path, {"cascade": (2, 2)}), TESTED, stray)
    assert found(run) == [(TESTED, "stray", (6,))]
    run.methods["cascade"].fits["given", "test"].expected_errors[:, 6] = 15
    assert found(run) == []


def test_the_furthest_comes_first_and_hidden_points_and_missed_faces_are_passed_over(tmp_path):
    run = make_run(make_dataset(tmp_path), {"asm": (2, 2)}, missed={"asm": 2}, start="detected")
    run = relabelled(run, EVALUATED, lambda p: np.where(np.eye(8)[:, [0]], np.nan, stray(p)))
    run = relabelled(run, TESTED, lambda points: stray(stray(points)))
    assert found(run) == [(TESTED, "stray", (6,)), (EVALUATED, "stray", (6,))]
    assert likely_slips(Summary(run))[1] == 44
