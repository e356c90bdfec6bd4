from dataclasses import replace

import numpy as np
import pytest
from report.made_up import EYE_DISTANCE, make_dataset, make_run, with_faces

from asmpipe.evaluation.summary import Summary


@pytest.fixture
def dataset(tmp_path):
    return make_dataset(tmp_path, subjects=10, shots=1)


def shifted(run, method, split, shift):
    """Make the method's fits the truth, moved by `shift`. Missed faces stay missed."""
    fits = run.methods[method].fits[run.start, split]
    true = np.array([run.dataset.faces[row].points for row in fits.rows])
    fits.points[:] = 0 * fits.points + true + shift


def test_a_known_shift_gives_known_measures_and_a_miss_fails_every_rate(dataset):
    run = make_run(dataset, {"asm": (1, 1)}, missed={"asm": 2}, start="detected")
    shifted(run, "asm", "test", (2.4, 3.2))
    measures = Summary(run).get("asm", "test")
    assert (measures.faces, measures.missed) == (10, 2)
    expected = {
        "mean_error_px": 4,
        "part_jaw_px": 4,
        "relative_error": 100 * 4 / EYE_DISTANCE,
        "capped_error": 0.8 * 8 + 0.2 * 100,
        "mean_mse": 8,
        "median_mse": 8,
        "variance_mse": 0,
        "mean_jesorsky": 4 / EYE_DISTANCE,
        "ms_per_face": 2,
        "found": 0.8,
        "jesorsky_success": 0.8,
        "failed_fits": 0.2,
        "failed_points": 0.2,
        "failed_eye_points": 0.2,
    }
    assert {name: measures[name].value for name in expected} == pytest.approx(expected)


def test_hidden_points_are_left_out(dataset):
    run = make_run(dataset, {"asm": (1, 1)})
    shifted(run, "asm", "test", np.array([[300, 400]] + [[3, 4]] * 7))

    def hide_first(face):
        return replace(face, points=np.vstack([[np.nan, np.nan], face.points[1:]]))

    measures = Summary(with_faces(run, hide_first)).get("asm", "test")
    assert measures["mean_error_px"].value == pytest.approx(5)
    assert measures["failed_points"].value == 0


def test_the_evaluation_set_alone_chooses(dataset):
    run = make_run(dataset, {"asm": (6, 6), "elbp": (3, 30)})
    shifted(run, "asm", "test", 0)
    assert Summary(run).best == "elbp"


def test_missing_faces_cannot_win_the_choice(dataset):
    run = make_run(dataset, {"elbp": (3, 3), "asm": (4, 4)}, missed={"elbp": 3}, start="detected")
    assert Summary(run).best == "asm"


def test_means_are_paired_on_the_faces_that_both_found(dataset):
    run = make_run(dataset, {"asm": (1, 1), "elbp": (1, 1)}, missed={"asm": 2}, start="detected")
    shifted(run, "asm", "test", (3, 0))
    shifted(run, "elbp", "test", np.array([[[90, 0]]] * 2 + [[[2, 0]]] * 8))
    tested = Summary(run).on("test")
    assert tested["asm"].minus(tested["elbp"], "mean_error_px").value == pytest.approx(1)


def test_intervals_include_the_spread_between_seeds(dataset):
    """Every face is off by its seed's error, so a resample's mean is that of its seeds."""
    run, errors = make_run(dataset, {"asm": (1, 1), "elbp": (1, 1)}), np.arange(1.0, 11)
    shifted(run, "elbp", "test", (1, 0))
    sets = run.methods["asm"].fits
    sets["given", "test"] = fits = sets["given", "test"][np.arange(10).repeat(10)]
    fits.points[:] = dataset.shapes(fits.rows) + np.tile(errors, 10)[:, None, None] * (1, 0)
    config = run.config | {"seeds": 10, "report": {"bootstrap": 2000}}
    tested = Summary(replace(run, config=config)).on("test")
    gap = tested["asm"].minus(tested["elbp"], "mean_error_px")
    assert (tested["asm"].faces, gap.subjects, gap.value) == (10, 10, pytest.approx(4.5))
    assert gap.draws.std() == pytest.approx(errors.std() / np.sqrt(10), rel=0.1)
