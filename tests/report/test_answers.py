import pytest
from report.made_up import make_dataset, make_fits, make_run

from asmpipe.evaluation.summary import Summary
from asmpipe.report.answers import answers


@pytest.mark.parametrize(
    ("chosen", "rival", "headline"),
    [
        (3, 6, "Best, at 95% confidence"),
        (4, 4, "Level with elbp"),
        (6, 3, "Beaten on the test set"),
        (15, 30, "Not clear of the start shape"),
    ],
)
def test_the_test_set_says_how_sure_the_choice_is(tmp_path, chosen, rival, headline):
    dataset = make_dataset(tmp_path)
    run = make_run(dataset, {"elbp": (9, 9), "asm": (2, 2)})
    for method, error in (("asm", chosen), ("elbp", rival)):
        run.methods[method].fits["given", "test"] = make_fits(dataset, "test", error, seed=0)
    which, sure, _ = answers(Summary(run))
    assert (which.headline, sure.headline) == ("asm", headline)
    assert ("points lower" in sure.detail) == (rival < chosen)


def test_the_darkness_headline_does_not_hide_missed_faces(tmp_path):
    run = make_run(make_dataset(tmp_path), {"asm": (2, 2)}, missed={"asm": 9}, start="detected")
    assert answers(Summary(run))[2].headline.endswith("dark, 9 missed")


def test_darkness_names_a_better_method_and_a_useless_fit(tmp_path):
    run = make_run(make_dataset(tmp_path), {"asm": (2, 30), "elbp": (5, 6)})
    detail = answers(Summary(run))[2].detail
    assert "simulated" in detail
    assert "elbp has the lowest error" in detail
    assert "asm does no better than the start shape" in detail
