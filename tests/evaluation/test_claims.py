import pytest
from report.made_up import (
    PAPERS,
    eyes_only_in_the_dark,
    make_dataset,
    make_run,
    with_faces,
    with_method,
)

from asmpipe.evaluation.claims import FAILS, HOLDS, INCONCLUSIVE, NOT_RUN, judge_claims
from asmpipe.evaluation.summary import Summary

DIVIDED, PROFILE, ELBP, EYES, COLLAPSE, DARK, ORDER, JAW = range(8)


@pytest.fixture
def dataset(tmp_path):
    return make_dataset(tmp_path, subjects=20)


def verdicts(run):
    return [claim.verdict for claim in judge_claims(Summary(run))]


def lit_points(run, method):
    return run.methods[method].fits["given", "test"].points


def test_results_like_the_papers_uphold_every_claim(dataset):
    run = make_run(dataset, PAPERS)
    # A few wild fits, which leave the medians alone: ASM's are the more frequent.
    lit_points(run, "asm")[:26:2, :3] += 30
    lit_points(run, "elbp")[:12:2, 0] += 30
    lit_points(run, "asm-2d")[:, :3] += 30
    assert verdicts(with_faces(run, eyes_only_in_the_dark)) == [HOLDS] * 8


@pytest.mark.parametrize(
    ("claim", "change"),
    [
        (DIVIDED, {"lbp-divided": (8, 5)}),
        (PROFILE, {"lbp-profile": (8, 25)}),
        (ELBP, {"elbp": (3, 40)}),
        (EYES, {"elbp": (20, 40)}),
        (COLLAPSE, {"elbp": (7, 5)}),
        (DARK, {"lbp-divided": (3, 20)}),
        (ORDER, {"mlp-asm": (2, 9)}),
    ],
)
def test_one_contrary_method_refutes_a_claim(dataset, claim, change):
    assert verdicts(make_run(dataset, PAPERS))[claim] != FAILS
    assert verdicts(make_run(dataset, PAPERS | change))[claim] == FAILS


def test_a_greater_gain_elsewhere_refutes_the_jaw_claim(dataset):
    run = make_run(dataset, PAPERS)
    lit_points(run, "asm-2d")[:, 5:] += 30
    assert verdicts(run)[JAW] == FAILS


def test_equal_methods_are_inconclusive(dataset):
    run = make_run(dataset, PAPERS)
    lit_points(run, "mlp-asm")[:] = lit_points(run, "asm-svm")
    assert verdicts(run)[ORDER] == INCONCLUSIVE


def test_one_subject_decides_nothing(tmp_path):
    run = make_run(make_dataset(tmp_path, subjects=1, shots=30), PAPERS)
    assert set(verdicts(run)) == {INCONCLUSIVE}


def test_a_variant_never_stands_in_for_its_method(dataset):
    errors = {"asm-2d": (9, 9), "mlp-asm": (6, 6), "asm-svm-plus": (2, 2)}
    claims = judge_claims(Summary(make_run(dataset, errors, {"asm-svm-plus": "asm-svm"})))
    assert (claims[ORDER].verdict, claims[ORDER].lacks) == (NOT_RUN, ("asm-svm",))
    assert verdicts(make_run(dataset, PAPERS, {"asm-svm": "asm-2d"}))[ORDER] == NOT_RUN


@pytest.mark.parametrize("changes", [{"departures": {"svm": False}}, {"base": None}])
def test_a_changed_method_or_an_outside_tool_of_its_name_decides_no_claim(dataset, changes):
    claims = judge_claims(Summary(with_method(make_run(dataset, PAPERS), "asm-svm", **changes)))
    assert claims[ORDER].lacks == claims[JAW].lacks == ("asm-svm with its paper's settings",)
    assert claims[ORDER].verdict == NOT_RUN
    assert claims[DIVIDED].verdict != NOT_RUN
